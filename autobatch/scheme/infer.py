"""Infers the type of every input, by typing all scopes repeatedly until nothing changes.

An input's type comes from the calls of its function, or else from its declaration and the code that
produces it, or else from how it is used.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from autobatch.ir.types import BOOL, INT, STR, ZR, Type, bundle_of
from autobatch.scheme.convert import (
    UNKNOWN,
    as_list_type,
    depth,
    is_known,
    is_too_large,
    join,
    nested,
)
from autobatch.scheme.declared import settled_type
from autobatch.scheme.name_usage import Usage
from autobatch.scheme.scopes import TOP, Scope
from autobatch.scheme.statements import ScopeTyper
from autobatch.scheme.typer import Evidence, Facts, Signature
from autobatch.syntax import tree

_ROUNDS = 200


def infer(facts: Facts, shared_lists: Collection[str]) -> Inference:
    """Types every scope.

    An error in a signing function can give verification's inputs the wrong types. So if both have
    errors, inference is tried again without the faulty signing functions. It is also tried
    again if an input may have been taken for an `Int` because it stands beside a 1 in a vector.
    """
    first = Inference(facts, shared_lists)
    first.run()
    nodes = (node for scope in facts.scopes.values() for node in tree.nodes(scope.items))
    if first.faulty(verifies=True) and any(tree.is_braces(node, "vector") for node in nodes):
        fresh = replace(facts, signatures={}, from_use={}, ones_are_numbers=False)
        (other := Inference(fresh, shared_lists)).run()
        if not other.faulty(verifies=True):
            return other
    if not first.faulty(verifies=True) or not (ignored := first.faulty(verifies=False)):
        return first
    second = Inference(replace(facts, signatures={}, from_use={}), shared_lists, ignored)
    second.run()
    return first if second.faulty(verifies=True) else second


class Inference:
    """The state of inference over a whole file.

    `shared_lists` are the inputs whose role makes them one list for all records. The functions in
    `ignored` are not used to infer the inputs of others.
    """

    def __init__(
        self, facts: Facts, shared_lists: Collection[str], ignored: Collection[str] = ()
    ) -> None:
        self.facts, self.shared_lists, self.ignored = facts, shared_lists, ignored
        self.typed: dict[str, ScopeTyper] = {}
        self.guessed: dict[str, Evidence] = {}
        self._seen: dict[str, object] = {}
        scopes = facts.scopes
        self._verifiers = [scopes[name].usage for name in (TOP, "verify") if name in scopes]
        self._verifiers_first = sorted(scopes.values(), key=lambda scope: not scope.verifies)
        self._producers: dict[str, list[str]] = {}
        for scope in sorted(scopes.values(), key=lambda scope: not scope.signs):
            own = {given.text for given in scope.inputs}
            for name in (*scope.usage.made, *scope.usage.expanded):
                if name not in own:
                    self._producers.setdefault(name, []).append(scope.name)

    def run(self) -> None:
        changed: list[Scope] = []
        for _ in range(_ROUNDS):
            changed = [scope for scope in self.facts.scopes.values() if self._update(scope)]
            if not changed and not self._learn_from_use() and not self._default_unread():
                return
        for scope in changed or self.facts.scopes.values():
            hint = "declare them in `types`"
            self.typed[scope.name].error("the types here cannot be inferred", scope.span, hint)

    def faulty(self, verifies: bool) -> set[str]:
        """The scopes that have errors, among those that verification needs or does not need."""
        typers = (typer for typer in self.typed.values() if typer.scope.verifies == verifies)
        return {t.scope.name for t in typers if t.has_errors or t.unknown}

    def _update(self, scope: Scope) -> bool:
        """Types a scope again if anything it depends on has changed. Returns whether it did."""
        facts = self.facts
        types = tuple(self._input(scope, i) for i in range(len(scope.inputs)))
        signature_inputs = types, [facts.signatures.get(name) for name in scope.calls]
        if self._seen.get(scope.name) in (
            (signature_inputs, None),
            (signature_inputs, len(facts.from_use)),
        ):
            return False
        inputs = {given.text: of for given, of in zip(scope.inputs, types, strict=True)}
        typer = self.typed[scope.name] = ScopeTyper(facts, scope, inputs)
        typer.run()
        waiting = bool(typer.hints) or not all(map(is_known, typer.used.values()))
        self._seen[scope.name] = signature_inputs, len(facts.from_use) if waiting else None
        result = typer.result or (BOOL if typer.may_fail else None)
        may_fail = typer.may_fail and result not in (BOOL, UNKNOWN)
        facts.signatures[scope.name] = Signature(types, result, may_fail, typer.gives_flag)
        return True

    def _input(self, scope: Scope, position: int) -> Type:
        """The type of one input of a scope, as far as it is known."""
        name = scope.inputs[position].text
        passed = UNKNOWN
        for caller in self._verifiers_first if scope.called else ():
            typer = self.typed.get(caller.name)
            for types in typer.arguments.get(scope.name, ()) if typer else ():
                # An error in `sign` must not affect the verifier, so such a caller may only
                # widen `Int` to ZR.
                widens = (passed, types[position]) == (INT, ZR)
                if caller.verifies or not scope.verifies or widens:
                    passed = join(passed, types[position]) or passed
        if passed == INT:
            wider = settled_type(
                self.facts.declared_type(name), INT, name in scope.usage.used_as_integer
            )
            return INT if name in self.facts.params or wider.args else join(INT, wider) or INT
        if is_known(passed):
            return passed
        top = self.typed.get(TOP)
        precomputed = scope.name == "verify" and top and name in top.scope.usage.assigned
        own_input = top and scope.raw_inputs and name in top.inputs
        if top and precomputed and not own_input and is_known(left := top.type_of(name)):
            return left
        own = self.shared(name) if scope.verifies else self._resolve(name, [scope.usage])
        if passed.is_bundle and not own.is_bundle:
            return passed
        return join(passed, own) or passed

    def shared(self, name: str) -> Type:
        """The type of `name` as an input of verification."""
        return self._resolve(name, self._verifiers)

    def _resolve(self, name: str, users: list[Usage]) -> Type:
        """A name's type from its declaration, the code that produces it, and its `users`."""
        facts = self.facts
        if name in facts.params:
            return INT
        if name in facts.bundles.members:
            return bundle_of(*(self._resolve(m, users) for m in facts.bundles.members[name]))
        names = [name, *facts.bundles.aliases.get(name, ())]
        declared = _first(map(facts.declared_type, names))
        assigned = self._output_type(name)
        if assigned == UNKNOWN and declared.innermost == UNKNOWN:
            assigned = _first(self._local(scope, name) for scope in self._producers.get(name, ()))
        assigned = as_list_type(assigned) or assigned
        of = settled_type(declared, assigned, any(name in usage.used_as_integer for usage in users))
        if of.innermost == UNKNOWN:
            return join(of, _first(facts.from_use.get(n, UNKNOWN) for n in names)) or of
        if of.innermost.is_bundle:
            return of
        shaped = nested(of.innermost, self._list_depth(names, of, declared, assigned, users))
        return of if is_too_large(shaped) else shaped

    def _list_depth(
        self, names: list[str], of: Type, declared: Type, assigned: Type, users: list[Usage]
    ) -> int:
        """How many levels of list an input has, where declaration, producer and use disagree."""
        least = max(usage.least_depth.get(name, 0) for usage in users for name in names)
        exact = [u.exact_depth[name] for u in users for name in names if name in u.exact_depth]
        if least > depth(of):
            only_indexed = assigned == UNKNOWN and all(levels == least for levels in exact)
            allowed = declared == UNKNOWN or declared.is_list or names[0] in self.shared_lists
            return least if allowed or only_indexed else depth(of)
        if exact and assigned == UNKNOWN:
            return least
        if not exact and names[0] in self.shared_lists and users is self._verifiers:
            return max(depth(of), depth(declared))
        return depth(of)

    def _local(self, scope: str, name: str) -> Type:
        trusted = scope in self.typed and scope not in self.ignored
        return self.typed[scope].type_of(name) if trusted else UNKNOWN

    def _output_type(self, name: str) -> Type:
        """The type with which a signing function returns `name`."""
        bundles = self.facts.bundles
        if name in bundles.place:
            bundle, position = bundles.place[name]
            members = self._local(bundles.producer.get(bundle, "?"), bundle).args
            if len(members) == len(bundles.members[bundle]) and members[position] != UNKNOWN:
                return members[position]
        producers = self._producers.get(name, ())
        return _first(self._local(s, name) for s in producers if name in bundles.outputs.get(s, ()))

    def _learn_from_use(self) -> bool:
        """Gives unknown names the types with the best evidence. Returns whether it gave any."""
        known = self.facts.from_use
        hints = [hint for scope in self._verifiers_first for hint in self.typed[scope.name].hints]
        hints = [hint for hint in hints if hint[1] not in known]
        if not hints:
            return False
        best = min(evidence for evidence, _, _ in hints)
        chosen = [hint for hint in hints if hint[0] == best]
        # One pairing at a time: the next may have its operands the other way round.
        for evidence, name, of in chosen[:1] if best == Evidence.PAIRED else chosen:
            known.setdefault(name, of)
            self.guessed.setdefault(name, evidence)
        return True

    def _default_unread(self) -> bool:
        """Gives `Str` to inputs that are passed on but never read, whose type has no effect."""
        facts, before = self.facts, len(self.facts.from_use)
        read = {name for typer in self.typed.values() for name in typer.unknown}
        for typer in self.typed.values():
            for name, of in typer.inputs.items():
                for leaf in () if is_known(of) else facts.bundles.leaves(name):
                    found = self.shared(leaf)
                    if found.innermost == UNKNOWN and read.isdisjoint(
                        (leaf, *facts.bundles.aliases.get(leaf, ()))
                    ):
                        facts.from_use.setdefault(leaf, nested(STR, depth(found)))
                        self.guessed.setdefault(leaf, Evidence.HASHED)
        return len(facts.from_use) > before

    def is_made(self, name: str) -> bool:
        return any(name in self.facts.scopes[s].usage.made for s in self._producers.get(name, ()))


def _first(types: Iterable[Type]) -> Type:
    return next((of for of in types if of != UNKNOWN), UNKNOWN)
