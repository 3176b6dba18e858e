"""Stripe's transfers, with keys as in its docs: "Idempotent requests" and "Advanced error handling".

- The rate limit and the check of the API key come before the idempotency key is looked at, and store nothing.
- Once a request has begun to run, its answer is stored, even a 500, and a repeat gets that answer.
- A repeat while the first request runs gets a 409, and one with other parameters a 400. Neither is stored.
"""

import asyncio

from aiohttp import web

KEY = "sk_test_must_stay_secret"


def failure(status, kind, message="Not this time", **more):
    return web.json_response({"error": {"type": kind, "message": message, **more}}, status=status)


class FakeStripe:
    def __init__(self):
        self.transfers = []
        self.requests = 0
        self.api_key = KEY
        self.in_front = None
        """A function that answers in Stripe's place, as its rate limiter or a gateway would."""
        self.fault = None
        """How the next request that runs goes wrong: "no funds", or after it has paid, "500" or "drop"."""
        self.may_finish = asyncio.Event()
        self.may_finish.set()
        self._forms = {}
        self._answers = {}

    async def handle(self, request):
        self.requests += 1
        assert (request.method, request.path) == ("POST", "/v1/transfers")
        form = dict(await request.post())
        if self.in_front:
            return self.in_front()
        if request.headers["Authorization"] != f"Bearer {self.api_key}":
            return failure(401, "invalid_request_error", f"Invalid API Key: {request.headers['Authorization']}")

        key = request.headers["Idempotency-Key"]
        assert len(key) <= 255
        if key not in self._forms:
            return await self._run(request, key, form)
        if key not in self._answers:
            return failure(409, "idempotency_error", code="idempotency_key_in_use")
        if form != self._forms[key]:
            return failure(400, "idempotency_error")
        return self._answer(key, {"Idempotent-Replayed": "true"})

    async def _run(self, request, key, form):
        self._forms[key] = form
        fault, self.fault = self.fault, None
        if fault == "no funds":
            self._answers[key] = 400, {"error": {"type": "invalid_request_error", "code": "balance_insufficient"}}
            return self._answer(key, {})

        self.transfers.append(form)
        transfer = {"id": f"tr_{len(self.transfers)}", "object": "transfer", "livemode": False}
        await self.may_finish.wait()
        self._answers[key] = (500, {"error": {"type": "api_error"}}) if fault == "500" else (200, transfer)
        if fault == "drop":
            request.transport.abort()
        return self._answer(key, {})

    def _answer(self, key, headers):
        status, body = self._answers[key]
        advice = {"Stripe-Should-Retry": "false"} if status >= 400 else {}
        return web.json_response(body, status=status, headers=headers | advice)
