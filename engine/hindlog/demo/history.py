"""A small invented history, in English and Chinese, in which compaction has lost two facts."""

import time
from pathlib import Path

from hindlog.demo.dsh_log import DshLog

_HOUR_MS = 3_600_000
_SHOP = "/home/demo/shop-api"
_REPORTS = "/home/demo/报表平台"


def write_history(root: Path) -> None:
    """Write five DSH sessions from the past week under `root`."""
    checkout = DshLog("session-checkout-timeouts", cwd=_SHOP, created_ms=_hours_ago(140))
    _find_the_timeout(checkout)
    audit = _audit_connections(checkout)
    _fix_the_timeout(checkout)
    pooler = _try_a_pooler(checkout)
    _finish_the_fix(checkout)
    for log in (checkout, audit, pooler, _slow_report(), _refund_rounding()):
        log.save(root)


def _hours_ago(hours: int) -> int:
    return int(time.time() * 1000) - hours * _HOUR_MS


def _find_the_timeout(log: DshLog) -> None:
    log.prompt("Checkout times out under load. Find out why.")
    log.inject("Project rules: run the tests before each commit. Money is always in integer cents.")
    log.title("Checkout times out under load", "provider")
    requests = [f"10:02:{second:02} INFO POST /checkout 200 {80 + 9 * second} ms" for second in range(60)]
    requests.insert(31, "10:02:30 ERROR pool exhausted: 5 of 5 connections busy for 30 s")
    server_log = log.tool(
        "bash",
        {"command": "tail -n 61 logs/server.log"},
        "\n".join(requests),
        text="I will start with the server log.",
    )
    log.tool("read", {"file_path": "shop/settings.py"}, "POOL_SIZE = 5\nPOOL_TIMEOUT_SECONDS = 30")
    log.prune(server_log)
    log.reply(
        "The connection pool runs dry. It has five connections, and checkout waits 30 seconds for one.",
        reasoning="Latency climbs steadily before the error, which points to queueing, not one slow query.",
    )
    log.clock += _HOUR_MS // 6
    log.prompt("Before you change anything: if this goes wrong, roll back to the snapshot quokka-4471.")
    log.reply("Understood. I will leave that snapshot untouched.")


def _audit_connections(parent: DshLog) -> DshLog:
    task = "List every place that holds a connection across a network call."
    finding = "Only createOrder in shop/orders.py: it keeps its connection while it calls chargeCard."
    parent.prompt("Have a subagent check who holds connections for long.")
    log = parent.spawn("session-connection-audit", "Audit connection use")
    log.prompt(task)
    log.title("Audit connection use", "fallback")
    log.tool(
        "bash",
        {"command": "grep -rn -A2 'pool.acquire' shop"},
        "shop/orders.py:41:    with pool.acquire() as connection:\n"
        "shop/orders.py-42-        order = insertOrder(connection, cart)\n"
        "shop/orders.py-43-        chargeCard(order.total_cents)",
    )
    log.reply(finding)
    parent.clock = log.clock
    parent.tool("subagent", {"prompt": task}, finding)
    parent.reply("Each checkout holds a connection for as long as the payment provider takes to answer.")
    return log


def _fix_the_timeout(log: DshLog) -> None:
    log.compact("Checkout times out because createOrder holds one of five pooled connections during payment.")
    log.clock += _HOUR_MS
    log.prompt("Fix it. Should we put the orders in Redis while the payment runs?")
    log.tool("bash", {"command": "git apply release-before-payment.patch && pytest -q"}, "48 passed in 3.1s")
    log.reply(
        "createOrder now releases its connection before it charges the card. "
        "I decided against Redis, because a restart would lose orders that were already paid for."
    )


def _try_a_pooler(parent: DshLog) -> DshLog:
    log = parent.fork("session-pgbouncer-trial")
    log.prompt("Try another way: what would PgBouncer give us?")
    log.title("Try PgBouncer instead")
    log.reply("Little. It shares idle connections, and ours were busy inside a transaction.")
    return log


def _finish_the_fix(log: DshLog) -> None:
    log.clock += 20 * _HOUR_MS
    log.prompt("Run the load test again.")
    log.tool("bash", {"command": "make load-test"}, "2000 checkouts, 0 timeouts, p95 210 ms")
    log.reply("No timeouts in 2,000 checkouts, and p95 is 210 ms.")
    log.compact("The checkout timeout is fixed: createOrder releases its connection before payment.", keep=1)
    log.prompt("Write the release note.")
    log.reply("Checkout no longer times out when many people pay at once.")


def _slow_report() -> DshLog:
    log = DshLog("session-monthly-report", cwd=_REPORTS, created_ms=_hours_ago(50))
    log.prompt("月度报表导出要十分钟，帮我看看慢在哪里。")
    log.title("月度报表导出太慢", "provider")
    log.tool(
        "read",
        {"file_path": "reports/monthly.py"},
        "for store in stores:\n    # 每个门店单独查询一次\n    rows += fetch_sales(store, month)",
        text="我先看一下导出的代码。",
    )
    log.reply(
        "每个门店都单独查询一次，三千个门店就是三千次查询。", reasoning="循环里有查询，应该合并成一条。"
    )
    log.prompt("注意：生产数据库每周三凌晨两点做备份，那个时间不能跑迁移。")
    log.reply("好的，迁移会避开那个时间。")
    log.compact("月度报表导出慢，原因是按门店逐个查询。下一步：合并成一条查询，并添加索引。")
    log.clock += _HOUR_MS
    log.prompt("改好以后再测一次。")
    log.tool("bash", {"command": "python -m reports.monthly --time"}, "导出 3000 个门店，用时 8.4 秒")
    log.reply("合并查询并添加索引之后，导出从十分钟缩短到 8.4 秒。")
    return log


def _refund_rounding() -> DshLog:
    log = DshLog("session-refund-rounding", cwd=_SHOP, created_ms=_hours_ago(3))
    log.prompt("A refund split over three items comes out one cent short.")
    log.title("Refunds lose a cent", "provider")
    log.tool("bash", {"command": "pytest -q tests/test_refunds.py"}, "assert 999 == 1000", is_error=True)
    log.reply("splitRefund rounds each share down. Giving the remainder to the first item keeps the total.")
    return log
