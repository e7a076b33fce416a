// Hindlog's plugin for DeepSeek Harness. `hindlog setup dsh` copies it here and overwrites any edits.
// Every tool and text comes from `hindlog hook`. Nothing that goes wrong there may fail a turn.
import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

export const name = 'hindlog'
export const inject = ['systemPrompt', 'tools', 'llm', 'sessions', 'agents']

const RECORDS_PER_SESSION = 200
const STOCK_INSTRUCTION = 'You are now acting as a compaction engine'
const TOOL_FAILED = 'Go on without this tool, and ask the user to run `hindlog doctor`.'

export async function apply(ctx, config) {
  const { home, preset, timeoutMs = 8000, toolTimeoutMs = 60000 } = config
  const hook = (...words) => launch(config, words)
  const warn = error => ctx.logger.warn(`hindlog: ${error.message}`)
  const readSettings = async () =>
    JSON.parse(await hook('settings', '--home', home, ...(config.settingsFlags ?? [])).ask({}, timeoutMs))
  const isOffered = tool => config.tools?.includes(tool.name) ?? true
  // Hindlog's presets bring their own copy of this plugin.
  const serves = agent => {
    const chosen = agent && ctx.get('agentPresets')?.composedPreset(agent.ctx)
    return Boolean(agent) && (preset ? chosen === preset : !chosen?.startsWith('hindlog-'))
  }

  // One process stays, with its imports done, which are most of the cost of a call.
  let spare
  const launchCall = () => hook('call', '--agent', 'dsh', '--home', home)
  const keepSpare = () => (spare = spare?.isAlive() ? spare : launchCall())
  ctx.effect(() => () => spare?.stop())

  async function callTool(name, args, { agent, signal }) {
    const worker = keepSpare()
    spare = undefined // A call that comes meanwhile gets a process of its own.
    const answer = await worker
      .ask({ name, arguments: args, ...identify(agent?.session) }, toolTimeoutMs, signal, true)
      .then(JSON.parse)
      .catch(error => {
        worker.stop()
        return { text: `Hindlog did not answer (${error.message}). ${TOOL_FAILED}`, is_error: true }
      })
    if (spare) worker.stop()
    else spare = worker
    if (answer.is_error) throw new Error(answer.text)
    return answer.text
  }

  let registered = false
  async function register() {
    const [{ tools }, { order }] = await Promise.all([
      hook('tools').ask({}, timeoutMs).then(JSON.parse),
      readSettings().catch(() => ({ order: 50 })), // With a broken config.toml, the tools say what is wrong.
    ])
    if (registered) return
    registered = true
    // A variable's value is not scanned again, so `{{name}}` in a note stays as it is.
    ctx.systemPrompt.variable('hindlog', () => '')
    ctx.systemPrompt.section({ name: 'hindlog', order, text: '{{hindlog}}' })
    const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
    for (const tool of tools.filter(isOffered)) {
      try {
        ctx.tools.register({ ...tool, output, execute: (args, exec) => callTool(tool.name, args, exec) })
      } catch (error) {
        warn(error) // Another plugin has taken the name.
      }
    }
  }

  const states = new WeakMap() // By session: its text, why a new one is due, and its latest assembly.
  async function refresh(session, state) {
    const source = state.due
    state.due = undefined
    if (source && registered) {
      if (source === 'compact') await ctx.sessions.flush(session) // Until then it is not in the log.
      const start = hook('start', '--agent', 'dsh', '--home', home, ...(config.startFlags ?? []))
      state.text = (await start.ask({ ...identify(session), source }, timeoutMs)).trim()
      keepSpare()
    } else if (source) register().catch(warn) // For later sessions, without holding this one up.
  }

  ctx.on('session/event', (session, event) => {
    if (event.type === 'compaction/end' && !event.data.error && states.has(session)) {
      states.get(session).due = 'compact'
    }
  })

  ctx.on('system-prompt/assemble', async (_, { agent }, next) => {
    const assembly = await next()
    if (!serves(agent)) return assembly
    const { session } = agent
    if (!states.has(session)) {
      states.set(session, { text: '', due: session.requestHeader?.() ? 'resume' : 'startup' })
    }
    const state = states.get(session)
    await refresh(session, state).catch(warn)
    // A preset inherits the host's tools, Hindlog's memory tools among them.
    const tools = assembly.tools.filter(isOffered)
    state.assembly = { ...assembly, tools, variables: { ...assembly.variables, hindlog: state.text } }
    return state.assembly
  }, { prepend: true })

  // DSH assembles the prompt, then compacts inside this event, and only then fills the variables in.
  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const decision = await next()
    const state = states.get(agent.session)
    if (!state?.assembly || !registered) return decision
    await refresh(agent.session, state).catch(warn)
    state.assembly.variables.hindlog = state.text
    await record(join(home, 'assembly'), agent.session.id, state).catch(warn)
    return decision
  }, { prepend: true })

  // A request must not be changed in place, so a copy with the user's instruction is sent in its stead.
  // Another compaction engine's request has no stock instruction, and passes untouched.
  const copies = new WeakSet()
  async function* summarize(request, next) {
    const text = (await readSettings().catch(warn))?.compaction_instruction
    if (!text) return yield* next()
    const instruction = { ...request.messages.at(-1), content: [{ type: 'text', text }] }
    const copy = { ...request, messages: [...request.messages.slice(0, -1), instruction] }
    copies.add(copy)
    yield* ctx.llm.stream(copy)
  }
  ctx.on('llm/stream', (request, next) => {
    const isStock = request.purpose === 'compaction' && !copies.has(request)
      && request.messages.at(-1)?.content?.[0]?.text?.startsWith(STOCK_INSTRUCTION)
    return registered && isStock && serves(ctx.agents.get(request.sessionId)) ? summarize(request, next) : next()
  }, { prepend: true })

  await register().catch(warn)
}

function identify(session) {
  return { session_id: session?.id, cwd: session?.header.cwd }
}

// Starts `hindlog hook WORDS`, which waits for its request and does not keep DSH from exiting.
function launch({ command: [program, ...words], dshHome }, hookWords) {
  const child = spawn(program, [...words, 'hook', ...hookWords], {
    env: { ...process.env, DSH_HOME: dshHome },
    stdio: ['pipe', 'pipe', 'ignore'],
    windowsHide: true,
  })
  let output = '', alive = true, onLine
  const ended = new Promise((resolve, reject) => {
    child.on('error', reject)
    child.on('close', code => (code === 0 ? resolve(output) : reject(new Error(`exit status ${code}`))))
  })
  ended.catch(() => {}).finally(() => (alive = false))
  child.stdout?.setEncoding('utf8').on('data', text => {
    output += text
    if (output.endsWith('\n')) onLine?.(output)
  })
  child.stdin?.on('error', () => {})
  for (const handle of [child, child.stdin, child.stdout]) handle?.unref?.()
  return {
    isAlive: () => alive,
    stop: () => {
      alive = false
      child.stdin?.end()
    },
    // With `stays`, the answer is one line and the process can be asked again.
    ask: (request, limitMs, signal, stays) => new Promise((resolve, reject) => {
      const giveUp = reason => {
        if (child.pid) child.kill()
        reject(new Error(reason))
      }
      const timer = setTimeout(giveUp, limitMs, `no answer in ${limitMs} ms`)
      const cancel = () => giveUp('cancelled')
      signal?.addEventListener('abort', cancel)
      output = ''
      const line = new Promise(done => (onLine = stays ? done : undefined))
      Promise.race([ended, line]).then(resolve, reject).finally(() => {
        clearTimeout(timer)
        signal?.removeEventListener('abort', cancel)
      })
      child.stdin?.[stays ? 'write' : 'end'](`${JSON.stringify(request)}\n`)
    }),
  }
}

// Notes where each section lies in the prompt, for the prompt viewer. It stores no text.
async function record(folder, sessionId, state) {
  const { sections, variables } = state.assembly
  let offset = 0
  const placed = sections.flatMap(({ name, text, interpolate }) => {
    const rendered = interpolate === false ? text : text.replace(/\{\{(\w+)\}\}/g, (_, key) => variables[key])
    if (!rendered) return []
    const renderedHash = createHash('sha256').update(rendered).digest('hex').slice(0, 16)
    const section = { name, offset, renderedChars: rendered.length, renderedHash }
    offset += rendered.length + 2
    return [section]
  })
  const line = JSON.stringify({ sections: placed })
  if (line === state.recorded) return
  state.recorded = line
  const path = join(folder, `${sessionId.replace(/[^A-Za-z0-9._-]/gu, '_').slice(0, 120)}.jsonl`)
  const earlier = (await readFile(path, 'utf8').catch(() => '')).split('\n').filter(old => old && old !== line)
  await mkdir(folder, { recursive: true, mode: 0o700 })
  await writeFile(`${path}.new`, `${[...earlier, line].slice(-RECORDS_PER_SESSION).join('\n')}\n`, { mode: 0o600 })
  await rename(`${path}.new`, path)
}
