"""A model that reads a question and a passage together, and says how well the one answers the other."""

import logging
import threading
from collections.abc import Sequence

from vault_memory.errors import Unavailable
from vault_memory.index.local_model import ONNX_FILES, WEIGHTS, LocalModel

log = logging.getLogger(__name__)

_TOKENS, _CHARACTERS = 256, 2000
_PATIENCE = 20.0


class CrossEncoder:
    """The model is loaded, and if need be downloaded, when it is first asked."""

    def __init__(self, name: str) -> None:
        self._name, self._lock = name, threading.Lock()
        self._loading: threading.Thread | None = None
        self._model: LocalModel | None = None
        self._failure = ""

    def _load(self) -> None:
        try:
            self._model = LocalModel(self._name, [ONNX_FILES[0], WEIGHTS, *ONNX_FILES[1:]], _TOKENS, lambda *_: None)
        except Unavailable as error:
            log.warning("%s", error.message)
            self._failure = error.message

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        """Scores each passage from about -11 to 11.

        Raises Unavailable while there is no model; the next call retries.
        """
        with self._lock:
            if self._model is None and not (self._loading and self._loading.is_alive()):
                self._failure, self._loading = "", threading.Thread(target=self._load, name="reranker", daemon=True)
                self._loading.start()
        if self._loading:
            self._loading.join(_PATIENCE)
        if self._model is None:
            raise Unavailable(self._failure or f"The model {self._name} is still downloading")
        return [float(self._model.run((question[:_CHARACTERS], text[:_CHARACTERS])).flat[-1]) for text in passages]
