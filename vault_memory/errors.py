"""The one error family. A message names the cause and the next step; programs branch on the class or the code."""

from typing import Any, ClassVar


class VaultError(Exception):
    """Base of every error that an operation reports."""

    code: ClassVar[str] = "INTERNAL_ERROR"
    status: ClassVar[int] = 500

    def __init__(self, message: str, *, path: str | None = None, details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.path = path
        self.details = details

    def to_wire(self) -> dict[str, Any]:
        error = {"code": self.code, "message": self.message, "path": self.path, "details": self.details}
        return {"error": {name: value for name, value in error.items() if value is not None}}

    @staticmethod
    def from_wire(body: dict[str, Any]) -> "VaultError":
        error = body["error"]
        kind = next((kind for kind in VaultError.__subclasses__() if kind.code == error["code"]), VaultError)
        return kind(error["message"], path=error.get("path"), details=error.get("details"))


class NotFound(VaultError):
    code, status = "NOT_FOUND", 404


class InvalidPath(VaultError):
    code, status = "INVALID_PATH", 400


class InvalidQuery(VaultError):
    code, status = "INVALID_QUERY", 400


class InvalidArgument(VaultError):
    code, status = "INVALID_ARGUMENT", 400


class Unauthorized(VaultError):
    code, status = "UNAUTHORIZED", 401


class Forbidden(VaultError):
    code, status = "FORBIDDEN", 403


class Conflict(VaultError):
    code, status = "CONFLICT", 409


class TooLarge(VaultError):
    code, status = "TOO_LARGE", 413


class RateLimited(VaultError):
    code, status = "RATE_LIMITED", 429


class Unavailable(VaultError):
    code, status = "UNAVAILABLE", 503
