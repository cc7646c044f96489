"""Download the models that the tests use, ahead of the tests."""

from pairloom.data.models import catalogue, hub

if __name__ == "__main__":
    for model in (*catalogue.TEXT_MODELS.values(), catalogue.DINO):
        hub.fetch(model, "", lambda share, words: None)
