from bot.core.texts import words
from bot.llm.embedded.download import DEFAULT
from tests.support.program import Program
from tests.support.stage import ADMIN, USER


async def test_with_keys_the_default_model_is_fetched_only_once_someone_chats(servers, hub, tiny):
    program = Program(servers)
    await servers.start(OPENAI_API_KEY="", OPENAI_BASE_URL="", BOT_MODEL="")
    path = await program.ask("v2")
    await servers.press(ADMIN, await servers.card("v2"), "approve")
    assert (await program.state(path), hub.requests) == ("ready", [])

    servers.telegram.say(USER, "hi")
    await servers.sees(USER, words("en").failures["unavailable"])
    hub.repositories[DEFAULT] = {"tiny-q4_k_m.gguf": tiny.converted().read_bytes()}
    for user in (USER, ADMIN):
        servers.telegram.say(user, "hi")
    await servers.sees(USER, words("en").failures["too_long"])  # By the window of the model that was loaded.
    assert hub.downloads == ["tiny-q4_k_m.gguf"]
