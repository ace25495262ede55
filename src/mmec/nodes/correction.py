"""The `correction` node: VL-T5 and SigLIP's text tower as services. It keeps only caches."""

import json
import time
from dataclasses import asdict
from functools import lru_cache

from mmec.correction.corrector import Corrector
from mmec.correction.meaning import CORRECTABLE
from mmec.correction.prompt import check_length
from mmec.correction.settings import CorrectionSettings
from mmec.errors import InputError
from mmec.nodes.common.base import STEADY, ModelNode, reporting, run
from mmec.nodes.common.domain_messages import region_of
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.runtime.settings import RuntimeSettings
from mmec.srv import Embed, Resolve, Understand

_LULL_S = 0.2  # After this long without an utterance, prepare for a correction of the last.


class CorrectionNode(ModelNode):
    def __init__(self) -> None:
        super().__init__("correction")
        self._settings = declare(self, CorrectionSettings)
        self._runtime = declare(self, RuntimeSettings)
        self._command = ""
        self._lull = self.create_timer(_LULL_S, self._anticipate, clock=STEADY, autostart=False)

    def load(self) -> None:
        self._corrector = Corrector(self._settings, self._runtime)
        # A final transcript mostly repeats the partial one before it.
        self._meaning = lru_cache(4)(self._corrector.read)
        self._corrector.understand(None, "hello")  # The first run is slow.
        self._offered = [
            self.create_service(Understand, "correction/understand", self._understand),
            self.create_service(Resolve, "correction/resolve", self._resolve),
            self.create_service(Embed, "correction/embed", reporting(self._embed)),
        ]

    def unload(self) -> None:
        self._lull.cancel()
        for service in self._offered:
            self.destroy_service(service)
        del self._corrector, self._meaning

    def _understand(
        self, request: Understand.Request, response: Understand.Response
    ) -> Understand.Response:
        began_s = time.monotonic()
        try:
            words = request.u1 or None, request.u2, request.confirming
            meaning = self._meaning(*words)
            if meaning.act in CORRECTABLE:
                self._command = request.u2
                self._lull.reset()
            plain = self._corrector.understand(*words, strays=True)
            response.act, response.label = plain.act.value, plain.label or ""
            response.meaning = json.dumps(asdict(meaning))
        except InputError as error:
            response.error = str(error)
        health(self).count("utterances", began_s)
        return response

    def _embed(self, request: Embed.Request, response: Embed.Response) -> None:
        check_length(request.text)
        response.feature.frombytes(self._corrector.text.encode(request.text).astype("f").tobytes())

    def _anticipate(self) -> None:
        self._lull.cancel()
        self._corrector.anticipate(self._command)

    def _resolve(self, request: Resolve.Request, response: Resolve.Response) -> Resolve.Response:
        frame = request.regions
        regions = [region_of(region) for region in frame.regions]
        try:
            size = frame.width, frame.height
            resolution = self._corrector.resolve(request.u1, request.u2, regions, size)
            response.label, response.scores = resolution.label, resolution.scores
        except InputError as error:
            response.error = str(error)
        return response


def main() -> None:
    run(lambda: CorrectionNode().start())


if __name__ == "__main__":
    main()
