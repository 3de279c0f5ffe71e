"""Explores the new code until every branch is run or explained."""
