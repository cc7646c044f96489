"""Synthetic messages to an online shop, made from templates."""

import random
import re

import pandas as pd

PER_INTENT = 80
ITEMS = "lamp|jacket|kettle|headphones|backpack|blender|desk chair|boots|phone case|order"
OPENINGS = "||||Hi, |Hello, |Good morning, |Sorry to bother you, |Quick question: "
CLOSINGS = "|||| Thanks.| Please help.| Can you look into it?| It is rather urgent.| Thank you!"
INTENTS = {
    "late delivery": (
        "my {item} {still has not arrived|is late|was due on Monday and has not arrived}.",
        "where is my {parcel|delivery}? The tracking {has not moved|shows nothing} for days.",
        "{the courier|tracking} says the parcel is {on its way|delayed} but it has not arrived.",
        "I have waited {a week|ten days} for delivery and the parcel is {late|still not here}.",
    ),
    "damaged item": (
        "the {item} came {broken|cracked|damaged} {in the box|out of the box}.",
        "the box was {crushed|soaked|torn} and the {item} inside is {damaged|broken}.",
        "there is a {crack|dent|scratch} on the {item}, it is damaged. I need a replacement.",
        "can you send a replacement? Mine is {faulty|broken|damaged} {on one side|inside}.",
    ),
    "refund": (
        "I {returned|sent back} the {item} {last week|in March} and have had no refund.",
        "{when|how soon} will I get my {money back|refund} for the {return|returned goods}?",
        "I would like to return the {item} {for a full refund|and get my money back}.",
        "the refund for my return is {too small|missing from my bank statement}.",
    ),
    "double charge": (
        "I was {charged|billed} twice for {the same|one} {item}.",
        "my {card|statement} shows {two charges|a duplicate payment} {but I paid once|from you}.",
        "you {took the payment|charged my card} {twice|two times} {yesterday|this month}.",
        "why is there a {second|duplicate} {charge|payment} on my card?",
    ),
    "cannot sign in": (
        "I cannot {log in|sign in} to my account, it {rejects|does not accept} my password.",
        "I forgot my password and the reset {link has expired|email never comes}.",
        "my account is locked after {three|several} wrong {password|login} attempts.",
        "the {login page|app} keeps asking me to reset my password.",
    ),
    "change address": (
        "{can I|how do I} {change|update} the {delivery|shipping} address for my {item}?",
        "I {have moved|am moving} house, please {use|ship to} my new address.",
        "I typed the wrong {street|postcode|house number} in my {shipping |}address.",
        "please send the {item} to my {office|new} address instead.",
    ),
    "cancel order": (
        "please cancel my {item}, I {changed my mind|no longer need it|bought it by mistake}.",
        "{is it too late|is there still time} to cancel {before it ships|my purchase}?",
        "I ordered the {item} by mistake and want to {cancel|stop} it.",
        "I {pressed|clicked} cancel but my purchase is still {active|being prepared}.",
    ),
    "discount code": (
        "my {discount|promo|voucher} code {is not accepted|does not work} at checkout.",
        "the checkout says my {coupon|voucher} {has expired|is invalid}, but the code is new.",
        "{can I use|where do I enter} a {discount|promo} code for the {item}?",
        "the {ten|twenty} percent discount from your {newsletter|coupon} was not applied.",
    ),
}


def support_messages() -> pd.DataFrame:
    """Return the same messages every time, with the intent each was made from."""
    draw = random.Random(0)

    def choose(options: str) -> str:
        return draw.choice((ITEMS if options == "item" else options).split("|"))

    intents: dict[str, str] = {}
    for count, (intent, templates) in enumerate(INTENTS.items(), 1):
        while len(intents) < count * PER_INTENT:
            body = re.sub(r"\{(.*?)\}", lambda slot: choose(slot[1]), draw.choice(templates))
            message = choose(OPENINGS) + body + choose(CLOSINGS)
            intents[message[0].upper() + message[1:]] = intent
    table = pd.DataFrame(
        draw.sample(list(intents.items()), len(intents)), columns=["message", "intent"]
    )
    table.insert(0, "ticket", [f"T{1001 + row}" for row in range(len(table))])
    return table
