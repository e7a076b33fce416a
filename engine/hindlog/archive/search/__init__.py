"""Search: the index proposes candidates, each is placed under the filters, and a bounded pool is ranked."""
