"""Signing in to a hosted server. The SDK does the discovery, registration, PKCE and refreshing."""

from functools import cached_property
from pathlib import Path

import httpx2
from mcp.client.oauth import (
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    UserAuth,
    authorize_in_browser,
)

from tools._api.settings import SettingError

_REMEMBERED = 9  # The secrets of the last three refreshes. Older ones are of no use to anybody.


class SignIn:
    """One entry's tokens. They are kept under its name and URL, so an edited URL is never sent another's token."""

    def __init__(self, name: str, url: str, data_dir: Path, port: int = 0) -> None:
        # A key would lie in the same place as the file, which only its owner can read.
        store = FileOAuthStore(data_dir / "mcp", encryption_key=None)
        self._app = OAuthApp(
            "Countersign", store=store, redirect_uri=f"http://127.0.0.1:{port}/{{issuer_hash}}/callback"
        )
        self.secrets: tuple[str, ...] = ()
        self._name = name
        self._url = url

    @cached_property
    def auth(self) -> UserAuth:
        """Made at first use, so that a URL which the SDK refuses stops one server and not the bot."""
        return self._app.auth(self._url, user_id=self._name)

    async def log_in(self) -> None:
        try:
            await authorize_in_browser(self.auth)
        except PreRegistrationRequiredError:
            raise SettingError(
                f'{self._name} does not let programs register themselves; put a token from it in "headers"'
            ) from None
        except OAuthError as error:
            raise SettingError(f"not signed in to {self._name}: {error}") from None

    async def log_out(self) -> bool:
        """Whether the server revoked the tokens too."""
        try:
            return await self.auth.delete_tokens()
        except OAuthError as error:
            raise SettingError(f"not signed out of {self._name}: {error}") from None

    async def note_secrets(self, request: httpx2.Request) -> None:
        """Runs before each request, so a token is known before any answer could repeat it."""
        sent = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if sent and sent not in self.secrets and (tokens := await self.auth.get_tokens()):
            new = (sent, tokens.refresh_token, tokens.client.client_secret if tokens.client else None)
            self.secrets = (*self.secrets, *filter(None, new))[-_REMEMBERED:]
