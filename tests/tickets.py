"""Synthetic support tickets with known topics."""

import csv

import numpy as np

TOPICS = {
    "billing": "invoice charged refund payment receipt overcharged",
    "login": "password login locked reset username authenticator",
    "delivery": "parcel courier tracking delivery warehouse shipment",
    "printer": "printer toner cartridge jammed tray printing",
    "network": "router wireless signal modem bandwidth ethernet",
}
_FILLER = ["the", "my", "is", "again", "please", "today", "and", "not", "with", "our"]


def make_tickets(counts, seed=0):
    """Return shuffled (topic, text) pairs. A count's key may join topics with a space."""
    rng = np.random.default_rng(seed)
    tickets = []
    for topic, count in counts.items():
        keywords = " ".join(TOPICS[name] for name in topic.split()).split()
        for _ in range(count):
            words = [*rng.choice(keywords, 4), *rng.choice(_FILLER, 5)]
            tickets.append((topic, " ".join(rng.permutation(words))))
    return [tickets[index] for index in rng.permutation(len(tickets))]


def write_rows(path, rows, delimiter=","):
    with open(path, "w", newline="", encoding="utf-8") as file:  # noqa: PTH123
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def read_rows(path, delimiter=","):
    with open(path, newline="", encoding="utf-8-sig") as file:  # noqa: PTH123
        return list(csv.DictReader(file, delimiter=delimiter))
