"""Ready-made questions for people who browse the tables."""

QUERIES = {
    "shadowed_prompts": {
        "title": "Prompts that the model can no longer see",
        "sql": "select time, title, session, seq, reason, text from messages\n"
        "where kind = 'prompt' and surface = 'shadowed' and not inherited\n"
        "order by time desc limit 200",
    },
    "tokens_by_model": {
        "title": "Tokens by agent and model",
        "sql": "select agent, model, count(*) as requests, sum(input_tokens) as input,\n"
        "  sum(cached_tokens) as cached, sum(output_tokens) as output\n"
        "from usage group by agent, model order by input desc",
    },
    "costliest_sessions": {
        "title": "The sessions that used the most tokens",
        "sql": "select title, session, project, count(*) as requests, sum(input_tokens) as input,\n"
        "  sum(output_tokens) as output\n"
        "from usage group by session_id order by input desc limit 50",
    },
    "tool_use": {
        "title": "How often each tool was called",
        "sql": "select agent, tool, count(*) as calls from messages\n"
        "where kind = 'tool-call' and not inherited group by agent, tool order by calls desc",
    },
    "repeated_prompts": {
        "title": "Prompts that you keep typing",
        "sql": "select times, (select unpack(body) from texts where id = text_id) as text from (\n"
        "  select text_id, count(*) as times from messages\n"
        "  where kind = 'prompt' and not inherited group by text_id having times > 1\n"
        "  order by times desc limit 100\n)",
    },
}
