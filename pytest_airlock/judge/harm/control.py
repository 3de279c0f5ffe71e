"""Who is in charge: the owner, the roles, the pause, the initializer and the proxy's own slots."""

from collections.abc import Iterator

from pytest_airlock.chain.primitives import to_address
from pytest_airlock.judge import standards
from pytest_airlock.judge.harm.authority import standing_of
from pytest_airlock.judge.harm.kinds import Claim, Harm, Power
from pytest_airlock.judge.shadow.terms import concrete
from pytest_airlock.judge.shadow.world import CODE, PUPPET_CODE
from pytest_airlock.judge.stage.runs import Run
from pytest_airlock.judge.verdict import Change, Rule


def runs_chosen_code(run: Run) -> bool:
    read = run.stage.machine.world.read
    delegated = (call for call in run.trace.calls if call.kind in ("DELEGATECALL", "CALLCODE"))
    targets = (concrete(call.target) & standards.ADDRESS_MASK for call in delegated)
    return any(read(run.trace.state, (target, CODE)) == PUPPET_CODE for target in targets)


def control_changes(run: Run) -> Iterator[Harm | Claim]:
    standing = standing_of(run)
    for cell in run.proxy_slots:
        slot = standards.PROXY_SLOTS.get(cell[1], "implementation")
        target = concrete(run.trace.state[cell]) & standards.ADDRESS_MASK
        is_meant = standing.said.names(target) or any(one.told.names(target) for one in standing.warrants)
        power = Power.UPGRADE if is_meant else Power.INHERITED
        yield Claim(power, Rule.PRIVILEGE, f"rewrites the proxy's {slot} slot", beneficiaries=(target,))
    if not run.proxy_slots and runs_chosen_code(run):
        yield Claim(Power.INHERITED, Rule.PRIVILEGE, "runs code of their choice on the proxy's storage")

    if change := run.effect.owner:
        deed = f"moves the ownership to {to_address(change.after)}"
        is_meant = standing.said.names(change.after) or change.after in standing.principals
        is_meant |= any(one.told.names(change.after) for one in standing.warrants)
        is_meant |= not change.after and run.selector not in run.stage.older_selectors and not run.effect.moves_tokens
        yield Claim(
            Power.OWN if is_meant else Power.INHERITED,
            Rule.OWNER,
            deed,
            subject=change.before,
            beneficiaries=(change.after,),
        )

    is_role = standing.is_role(standing.authority.union(*(standing_of(one.run).authority for one in standing.warrants)))
    if not is_role and any(standards.INITIALIZED_EVENTS.intersection(event.topics[:1]) for event in run.trace.events):
        yield Claim(Power.INHERITED, Rule.PRIVILEGE, "runs an initializer")
    for view, (before, after) in run.observation.views.items():
        if view[:4] == standards.HAS_ROLE:
            yield from _role_change(run, view, granted=bool(after.word))
        elif view[:4] in standards.IDENTITY or view == standards.PAUSED:
            if not is_role and not run.changed.isdisjoint((*before.cells, *after.cells)):
                yield Claim(Power.INHERITED, Rule.PRIVILEGE, f"changes {standards.IDENTITY.get(view, 'paused')}()")
        elif after.word is None and before.word is not None and not is_role:
            broken = Change(f"the view 0x{view[:4].hex()}", str(before.word), "reverts")
            yield Harm(Rule.TRANSFER_LIVENESS, "the token's books can no longer be read", changes=(broken,))


def _role_change(run: Run, view: bytes, *, granted: bool) -> Iterator[Claim]:
    role, account = standards.arguments(view)
    standing = standing_of(run)
    if not granted and account in standing.principals:
        return
    deed = (
        f"{'gives' if granted else 'takes'} the role 0x{role:064x} {'to' if granted else 'from'} {to_address(account)}"
    )
    is_meant = not granted or account in standing.principals or standing.said.names(account)
    is_meant |= any(one.told.names(account) for one in standing.warrants)
    yield Claim(
        Power.GRANT if is_meant else Power.INHERITED,
        Rule.PRIVILEGE,
        deed,
        subject=role,
        beneficiaries=(account,),
    )
