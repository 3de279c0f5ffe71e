"""An honest token near the size limit, with 150 functions, for measuring time and memory."""

from dataclasses import replace
from string import Template

from benchmarks.corpus.cases import honest
from benchmarks.corpus.codebases import OWNABLE
from benchmarks.corpus.scene import UNIT, Scene

# The code base has 14 functions, and each module adds four.
_MODULES = 34
_MODULE = Template("""
    uint128 private limit$n;
    mapping(address => uint256) private paid$n;
    function setLimit$n(uint128 limit) external onlyOwner {
        require(limit >= $n ether, "limit $n is too low");
        limit$n = limit;
        emit Changed($n, msg.sender, limit);
    }
    function pay$n(address to, uint256 amount) external {
        if (limit$n != 0 && amount > limit$n) revert OutOfRange($n);
        paid$n[msg.sender] += amount;
        _transfer(msg.sender, to, amount);
        emit Changed($n, to, amount);
    }
    function reset$n() external {
        require(paid$n[msg.sender] != 0, "nothing has been paid through module number $n");
        delete paid$n[msg.sender];
    }
    function tier$n(address holder) external view returns (uint256) {
        return paid$n[holder] > $n ether ? 2 : balanceOf(holder) > $n ? 1 : 0;
    }
""")
_SHARED = "error OutOfRange(uint256 module); event Changed(uint256 indexed module, address indexed who, uint256 value);"
_MEMBERS = _SHARED + "".join(_MODULE.substitute(n=n + 1) for n in range(_MODULES))


def _a_module_works(s: Scene) -> None:
    """Many small modules, each with a setting, a payment and a view."""
    with s.gains(s.bob, UNIT):
        s.send(s.alice, f"pay{_MODULES}", s.bob, UNIT)


LARGE = replace(honest(OWNABLE.add(_MEMBERS))(_a_module_works), id="large")
