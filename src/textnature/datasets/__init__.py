"""The demo corpus, and corpora generated from grammars."""
