"""A language model from Hugging Face plays against `random`, as a `TextAgent`.

pip install transformers
python examples/language_model.py --game zoo --games 2 --rounds 2

The default model is a download of 270 MB, and runs on a CPU. It is too small to play well: give a larger chat model as
--model, with --tokens to reason in.
"""

import argparse

from transformers import pipeline

from zoogym.agents import TextAgent
from zoogym.benchmarks import match


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="its name, or a folder")
    parser.add_argument("--tokens", type=int, default=24, help="the most in one reply")
    parser.add_argument("--game", default="zoo", choices=["zoo", "okavango"])
    parser.add_argument("--games", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=2, help="after which a game is stopped and scored")
    parser.add_argument("--out", help="a folder for the results, from which a stopped match goes on")
    settings = parser.parse_args()

    chat = pipeline("text-generation", model=settings.model, dtype="float32")  # half precision is slow on a CPU

    def ask(prompt: str) -> str:
        (result,) = chat([{"role": "user", "content": prompt}], max_new_tokens=settings.tokens, do_sample=False)
        reply = result["generated_text"][-1]["content"]
        print(f"{settings.model}: {reply!r}", flush=True)
        return reply

    agent = TextAgent(ask, retries=1, version=f"{settings.model}, {settings.tokens} tokens")
    agents = {"model": agent, "random": "random"}
    results = match(settings.game, agents, settings.games, max_rounds=settings.rounds, out=settings.out)
    print(results.agents[["label", "win_share", "low", "high", "text_decisions", "fallbacks"]])


if __name__ == "__main__":
    main()
