// Runs each line of JSON from the benchmark as a search in DSH's engine, and answers with its time.
import { connect } from 'node:net'
import { createInterface } from 'node:readline'

export const name = 'stopwatch'
export const inject = ['sessionQuery']

export function apply(context, { port }) {
  const benchmark = connect({ host: '127.0.0.1', port, noDelay: true })
  const answer = fields => benchmark.write(JSON.stringify(fields) + '\n')

  createInterface({ input: benchmark }).on('line', async line => {
    const started = performance.now()
    try {
      const page = await context.sessionQuery.searchSessions(JSON.parse(line))
      answer({ seconds: (performance.now() - started) / 1000, hits: page.items.length })
    } catch (error) {
      answer({ error: String(error) })
    }
  })
}
