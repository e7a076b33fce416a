"""Times each command, page, tool and API call, as a multiple of one `hindlog search` command."""
