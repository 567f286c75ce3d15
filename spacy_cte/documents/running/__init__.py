"""The parts of a run that `runner` joins: workers, the journal, progress and the report."""
