"""The options that choose an LLM as the writer."""

import argparse

from difflore.errors import UsageError
from difflore.models.llm import LLMChoice, user_llm


def add_llm(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--llm", metavar="URL", default="", help="send the change to this OpenAI-compatible endpoint")
    choice.add_argument("--no-llm", action="store_true", help="use the built-in writer, whatever your settings say")
    parser.add_argument("--llm-model", metavar="NAME", default="", help="the model to ask for at that endpoint")


def llm_of(args: argparse.Namespace) -> LLMChoice:
    if args.no_llm:
        return False
    llm = user_llm(args.llm, args.llm_model)
    if args.llm_model and not llm:
        raise UsageError("--llm-model needs an endpoint; add --llm URL")
    return llm or False
