from bot.llm.base import Meter, ModelError, Request


class Scripted:
    """A model that gives or raises these replies in turn. A subclass names the `wrapper` that is asked."""

    def __init__(self, *replies):
        self.replies, self.requests, self.shown = list(replies), [], []

    async def complete(self, request, meter, show):
        self.requests.append(request)
        if isinstance(reply := self.replies.pop(0), ModelError):
            raise reply
        show(lambda: reply.text)
        return reply

    async def ask(self, *messages, **options):
        request = Request("Be brief.", messages, **options)
        return await self.wrapper(self).complete(request, Meter(), lambda draft: self.shown.append(draft()))
