"""spaCy's small English pipeline: parts of speech and dependencies."""

import asyncio
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mmec.errors import ModelError
from mmec.runtime.cache import cached

_PACKAGE = "noarch/spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def load_parser(folder: str = "") -> Callable[[list[str]], Any]:
    """A function from words to their parsed `Doc`. Without a `folder`, download the model."""
    root = (
        Path(folder).expanduser()
        if folder
        else cached("spacy", _download, "downloading the English parser")
    )
    config = next(root.glob("**/config.cfg"), None)
    if config is None:
        raise ModelError(f"{root} holds no spaCy pipeline.")
    # spaCy would import torch wherever it is installed, for 200 MB and two seconds.
    hidden = sys.modules.setdefault("torch", None) is None  # type: ignore[arg-type]
    try:
        import spacy
        from spacy.tokens import Doc
    finally:
        if hidden:
            del sys.modules["torch"]
    pipeline = spacy.load(config.parent, exclude=["ner", "lemmatizer", "senter"])

    def parse(words: list[str]) -> Any:
        return pipeline(Doc(pipeline.vocab, words=words))

    return parse


def _download(target: Path) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_and_extract

    url, wanted = Channel("conda-forge").base_url + _PACKAGE, bytes.fromhex(_SHA256)
    try:
        digest, _ = asyncio.run(download_and_extract(Client(), url, target, wanted))
    except Exception as error:  # rattler's failures share no base class.
        raise ModelError(
            f"Could not download spaCy's English model from conda-forge: {error}\nWithout a "
            f"network, run `mmec demo` on a machine that has one and copy its {target.parent} here."
        ) from error
    if digest != wanted:
        raise ModelError("The download of spaCy's English model is not the published file.")
