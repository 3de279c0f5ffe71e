"""What must hold for this token, beyond the built-in rules."""

CAP = 1_000_000 * 10**18


def invariant_supply_is_capped(state):
    return state.call("totalSupply()") <= CAP
