"""A component that misbehaves on cue, and a pipeline with it that other processes can load."""

import os
import shutil
import signal
import time
from pathlib import Path

import spacy
from spacy.language import Language


@Language.factory("trap", default_config={"folder": ""})
def make_trap(nlp, name, folder):
    folder = Path(folder)

    def trap(doc):
        with (folder / "log").open("a") as log:
            print(os.getpid(), os.getppid(), id(nlp), doc.text[:20].split(), file=log)
        if "Killonce" in doc.text and not (folder / "killed").exists():
            (folder / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if "Killalways" in doc.text or (folder / "doomed").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        if "Raisealways" in doc.text:
            raise KeyError("a bug")
        if "Dawdle" in doc.text:
            time.sleep(0.3)
        while "Holdhere" in doc.text and (folder / "hold").exists():
            time.sleep(0.02)
        return doc

    return trap


class Traps:
    def __init__(self, folder):
        self.model, self.state, site = folder / "model", folder / "state", folder / "site"
        nlp = spacy.load("en_cte")
        nlp.add_pipe("trap", first=True, config={"folder": str(self.state)})
        nlp.to_disk(self.model)
        (site / "traps-1.dist-info").mkdir(parents=True)
        (site / "traps-1.dist-info/METADATA").write_text("Name: traps\nVersion: 1\n")
        entry_point = "[spacy_factories]\ntrap = traps:make_trap\n"
        (site / "traps-1.dist-info/entry_points.txt").write_text(entry_point)
        shutil.copy(__file__, site)
        self.environment = {"PYTHONPATH": str(site)}
        self.reset()

    def reset(self):
        shutil.rmtree(self.state, ignore_errors=True)
        self.state.mkdir()
        (self.state / "log").touch()

    def calls(self):
        """(process, its parent, pipeline, first words) for each text but a worker's trial."""
        lines = (self.state / "log").read_text().splitlines()
        return [line.split(maxsplit=3) for line in lines if "Workers" not in line]


def write_documents(folder, cues=None, n_documents=6):
    """Files that each fill a batch but are quick to read. `cues` adds a word to some of them."""
    folder.mkdir(exist_ok=True)
    for number in range(n_documents):
        cue = (cues or {}).get(number, "Bo")
        text = f"Ship{number} left Oban in 199{number % 10}. {cue} sold the boat.{' ' * 6000}"
        (folder / f"{number:02}.txt").write_text(text)
    return folder
