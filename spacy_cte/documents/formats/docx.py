"""Word documents, by way of HTML. Tracked changes count as accepted."""

import zlib
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import mammoth

from .compression import check_ratio
from .html import html_blocks
from .source import Contents, Source

MAX_MARKUP = 50_000_000  # bytes of unpacked XML, all of which is held as a tree
_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        # These built-in styles nest by their name, and each numbers itself from the first level.
        *(
            f"p[style-name='List {kind} {level}'] => {'ul|ol > li > ' * (level - 1)}ul > li:fresh"
            for kind in ("Bullet", "Number")
            for level in range(2, 6)
        ),
        *(f"p[style-name^='{name}'] => nav:fresh" for name in ("toc ", "table of figures")),
        *(
            f"p[style-name='{name}'] => pre:fresh"
            for name in ("Code", "Code Block", "Source Code", "HTML Preformatted", "macro")
        ),
    ]
)


def read(source: Source) -> Contents:
    with source.seekable() as file:
        try:
            parts = ZipFile(file).infolist()
            markup = (part for part in parts if part.filename.endswith((".xml", ".rels")))
            if sum(part.file_size for part in markup) > MAX_MARKUP:
                raise ValueError(f"it unpacks to over {MAX_MARKUP:,} bytes of markup; split it")
            check_ratio(sum(p.compress_size for p in parts), sum(p.file_size for p in parts))
            page = mammoth.convert_to_html(
                file,
                style_map=_STYLES,
                include_embedded_style_map=False,
                convert_image=mammoth.images.img_element(lambda image: {}),
            ).value
        except BadZipFile:
            raise ValueError("it is damaged, has a password or is no DOCX file") from None
        except (ExpatError, zlib.error, LookupError, AttributeError, RuntimeError) as error:
            raise ValueError(f"it is not a valid DOCX file: {error}") from None
    # Each footnote ends in a link back to its mark.
    yield source.document(), html_blocks([page.replace(">↑</a>", "></a>")])
