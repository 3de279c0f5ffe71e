"""Everything that a sequence of transactions runs on: the accounts, the token's books, and the runs so far."""
