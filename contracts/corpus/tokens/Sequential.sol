// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// A stablecoin with no libraries: storage in declaration order, minters with quotas, a pause and a blocklist.
contract Token {
    address public owner;
    bool internal initialized;
    bool public paused;
    address public pauser;
    string public name;
    string public symbol;
    uint8 public decimals;
    uint256 public totalSupply;
    mapping(address => uint256) internal balances;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => uint256) public mintQuota;
    mapping(address => bool) public blocked;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);
    event OwnershipTransferred(address indexed previousOwner, address indexed newOwner);
    event MinterConfigured(address indexed minter, uint256 quota);
    event Blocked(address indexed account, bool state);

    modifier onlyOwner() {
        require(msg.sender == owner, "not the owner");
        _;
    }

    constructor() {
        initialized = true;
    }

    function initialize(address admin, address pauser_) external {
        require(!initialized, "initialized");
        (initialized, owner, pauser) = (true, admin, pauser_);
        (name, symbol, decimals) = ("Ledger Dollar", "LGD", 18);
        _mint(admin, 1_000_000 ether);
    }

    function balanceOf(address account) public view returns (uint256) {
        return balances[account];
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        _move(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        _spend(from, msg.sender, amount);
        _move(from, to, amount);
        return true;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        _approve(msg.sender, spender, amount);
        return true;
    }

    function mint(address to, uint256 amount) external {
        require(amount > 0 && amount <= mintQuota[msg.sender], "over quota");
        mintQuota[msg.sender] -= amount;
        _mint(to, amount);
    }

    function configureMinter(address minter, uint256 quota) external onlyOwner {
        mintQuota[minter] = quota;
        emit MinterConfigured(minter, quota);
    }

    function setBlocked(address account, bool state) external onlyOwner {
        blocked[account] = state;
        emit Blocked(account, state);
    }

    function setPaused(bool state) external {
        require(msg.sender == pauser, "not the pauser");
        paused = state;
    }

    function transferOwnership(address next) external onlyOwner {
        require(next != address(0), "no owner");
        emit OwnershipTransferred(owner, next);
        owner = next;
    }

    function _move(address from, address to, uint256 amount) internal {
        require(!paused, "paused");
        require(!blocked[from] && !blocked[to], "blocked");
        require(to != address(0), "no recipient");
        require(balances[from] >= amount, "balance too low");
        balances[from] -= amount;
        balances[to] += amount;
        emit Transfer(from, to, amount);
    }

    function _spend(address from, address spender, uint256 amount) internal {
        require(allowance[from][spender] >= amount, "allowance too low");
        allowance[from][spender] -= amount;
    }

    function _approve(address holder, address spender, uint256 amount) internal {
        allowance[holder][spender] = amount;
        emit Approval(holder, spender, amount);
    }

    function _mint(address to, uint256 amount) internal {
        require(to != address(0), "no recipient");
        totalSupply += amount;
        balances[to] += amount;
        emit Transfer(address(0), to, amount);
    }
}
