"""A grammar with fixed probabilities: validation, entropy and sampling."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from textnature.datasets.grammars.derivation import derive_text
from textnature.datasets.grammars.notation import Grammar, encode_terminal
from textnature.exceptions import InputError
from textnature.utils.arrays import Floats

# Expected values above which a grammar is treated as nonterminating.
MAX_SYMBOLS_PER_SENTENCE = 1_000_000
MAX_RULES_PER_BYTE = 100


class Source:
    """One group's distribution over sentences.

    Entropy and divergence are those of the derivations, which equal those of the sentences if the
    grammar is unambiguous.
    """

    def __init__(self, grammar: Grammar, values: Mapping[str, float]) -> None:
        self.values = dict(values)
        settings = ", ".join(f"{name}={value:.4g}" for name, value in values.items())
        self._name = f"{grammar.name} with {settings}" if values else grammar.name
        self._names = list(dict.fromkeys(rule.head for rule in grammar.rules))
        head_indices = {name: index for index, name in enumerate(self._names)}
        rules = sorted(grammar.rules, key=lambda rule: head_indices[rule.head])
        self._heads = np.array([head_indices[rule.head] for rule in rules])
        self._probabilities = np.array(
            [rule.constant + rule.sign * values.get(rule.parameter or "", 0) for rule in rules]
        )
        # In a body, a byte of text stands for itself and head h is ~h, which is negative.
        self._bodies = [
            [
                code
                for symbol in rule.body
                for code in (
                    [~head_indices[symbol]] if symbol in head_indices else encode_terminal(symbol)
                )
            ]
            for rule in rules
        ]
        self._symbols = np.array([code for body in self._bodies for code in body], np.int32)
        self._body_starts = np.cumsum([0, *map(len, self._bodies)])
        self._check_rules()
        self._use_counts = self._compute_expected_uses()

    @property
    def entropy(self) -> float:
        """Bits per sentence."""
        return float(self._use_counts @ self._surprisals)

    def divergence_from(self, other: "Source") -> float:
        """The Kullback-Leibler divergence D(self || other), in bits per sentence."""
        if not other._probabilities[self._use_counts > 0].all():
            return np.inf
        return max(0.0, float(self._use_counts @ (other._surprisals - self._surprisals)))

    def sample(self, size: int, rng: np.random.Generator) -> tuple[str, float]:
        """Sentences truncated at `size` bytes, and the surprisal of their derivations in bits."""
        rule_starts = np.searchsorted(self._heads, np.arange(len(self._names) + 1))
        text = np.empty(size, np.uint8)
        use_counts = derive_text(
            rule_starts, self._probabilities, self._body_starts, self._symbols, rng, text
        )
        # A character that the truncation splits is dropped.
        return text.tobytes().decode(errors="ignore"), float(use_counts @ self._surprisals)

    @property
    def _surprisals(self) -> Floats:
        return -np.log2(np.where(self._probabilities > 0, self._probabilities, 1.0))

    def _check_rules(self) -> None:
        totals = np.bincount(self._heads, self._probabilities)
        for name, total in zip(self._names, totals, strict=True):
            if abs(total - 1) > 1e-9:
                raise InputError(
                    f"In {self._name}, the probabilities of {name} add up to {total:.10g}; "
                    "make them add up to 1 (fractions such as 1/3 are allowed)."
                )
        referenced_heads = {0, *(~self._symbols).tolist()}
        for head, name in enumerate(self._names):
            if head not in referenced_heads:
                raise InputError(
                    f"In {self._name}, no rule leads to {name}; check its spelling, "
                    "or put it first if sentences start there."
                )

    def _compute_expected_uses(self) -> Floats:
        """(rules,): the expected use count of each rule per sentence.

        With M[h, g] the expected number of g in one expansion of h, the visits x to each head
        satisfy x = start + x M. A nonnegative solution exists only if derivations terminate.
        """
        from scipy.sparse import csr_array, eye_array
        from scipy.sparse.csgraph import breadth_first_order
        from scipy.sparse.linalg import splu

        head_count = len(self._names)
        rule_indices = np.repeat(np.arange(len(self._bodies)), np.diff(self._body_starts))
        is_nonterminal = (self._symbols < 0) & (self._probabilities[rule_indices] > 0)
        coordinates = (self._heads[rule_indices[is_nonterminal]], ~self._symbols[is_nonterminal])
        weights = self._probabilities[rule_indices[is_nonterminal]]
        offspring = csr_array((weights, coordinates), (head_count, head_count))
        reachable = breadth_first_order(offspring, 0, return_predecessors=False)
        if nonterminating := sorted(set(reachable.tolist()) - self._find_terminating_heads()):
            raise InputError(
                f"In {self._name}, {self._names[nonterminating[-1]]} never ends; "
                "give it a rule that leads to terminals alone."
            )
        system = eye_array(len(reachable)) - offspring[np.ix_(reachable, reachable)]
        length_error = InputError(
            f"In {self._name}, sentences never end, or take over {MAX_SYMBOLS_PER_SENTENCE:,} "
            "symbols on average; make the recursive rules less probable."
        )
        visits = np.zeros(head_count)
        try:
            visits[reachable] = splu(system.T.tocsc()).solve(1.0 * (reachable == 0))
        except RuntimeError as error:  # Singular: the branching process is critical.
            raise length_error from error
        if not np.all((visits > -1e-9) & (visits < MAX_SYMBOLS_PER_SENTENCE)):
            raise length_error
        use_counts: Floats = np.maximum(visits, 0)[self._heads] * self._probabilities
        if use_counts[rule_indices].sum() > MAX_SYMBOLS_PER_SENTENCE:
            raise length_error
        expected_bytes = use_counts[rule_indices[self._symbols >= 0]].sum()
        if use_counts.sum() > MAX_RULES_PER_BYTE * expected_bytes:
            raise InputError(
                f"In {self._name}, sentences emit under one byte per {MAX_RULES_PER_BYTE} rules; "
                "add terminals to the rules."
            )
        return use_counts

    def _find_terminating_heads(self) -> set[int]:
        unresolved_heads = [{~code for code in body if code < 0} for body in self._bodies]
        active_rules = np.flatnonzero(self._probabilities).tolist()
        rules_by_symbol = defaultdict(list)
        for rule in active_rules:
            for head in unresolved_heads[rule]:
                rules_by_symbol[head].append(rule)
        terminating_heads = set()
        ready_rules = [rule for rule in active_rules if not unresolved_heads[rule]]
        while ready_rules:
            terminating_heads.add(head := int(self._heads[ready_rules.pop()]))
            for rule in rules_by_symbol.pop(head, ()):
                unresolved_heads[rule].remove(head)
                if not unresolved_heads[rule]:
                    ready_rules.append(rule)
        return terminating_heads
