# Armature's settings. Every line is optional, and the values that are
# set here are the defaults. A value can refer to a variable as
# "${NAME}". A variable can also replace any value:
# ARMATURE_AGENT__MODE=human sets agent.mode.

models:
  # With no provider, Armature takes the first key it finds
  # (GEMINI_API_KEY, ANTHROPIC_API_KEY, OPENAI_API_KEY), and then a
  # running Ollama. The provider openai also serves compatible servers.
  default:
    # provider: gemini          # or anthropic, openai, ollama, local
    # name: gemini-3.8-flash
    # base_url: http://127.0.0.1:8080/v1
    # api_key: "${MY_API_KEY}"
    # context_length: 128000    # tokens
    # max_output_tokens: 32000
    # price: { input: 1.5, output: 7.5 }  # dollars for a million tokens
    timeout: 600 # seconds of silence from the model
  # agents:
  #   research_agent: { name: gemini-3.5-flash-lite }

agent:
  mode: confirm # or human (ask always), or yolo (only before data loss)
  step_limit: 30 # model calls for one request, across all agents
  cost_limit: 5 # dollars for one request, across all agents

# policy:
#   rules:  # a decision is allow, interrupt or reject
#     - { tool: bash, command: git status, decision: allow }

# search:
#   brave_search_api_key: "${BRAVE_API_KEY}"
#   searxng_url: http://127.0.0.1:8888  # needs no key
#   private_hosts: ["localhost:3000"]   # readable although not public

# mcp_servers:
#   files: { command: npx, args: [-y, "@modelcontextprotocol/server-filesystem", ./] }
#   tickets:
#     url: https://tickets.example/mcp
#     headers: { Authorization: "Bearer ${TICKETS_TOKEN}" }
#     description: Our issue tracker  # helps the planner choose
#     trusted: true                   # tools that it marks read-only run unasked

# agent_prompts:
#   generic_executor_agent: |
#     You write short, plain release notes.

memory:
  enabled: true # messages recall memories, and new ones are saved
  extract: true # saving costs a small model call after each answer
  recall_limit: 5 # memories that may join one message
  # docs: [./docs]  # folders that search_docs reads, besides the skills

embeddings:
  provider: local # or ollama, gemini, openai, or none for keywords only
  # model: nomic-embed-text

context:
  cache: auxiliary # stored replies answer summaries and the extractor; or all, or off
  # compact_at: 100000  # tokens; left out, the model's window decides

# telemetry:
#   endpoint: http://127.0.0.1:4318  # an OTLP collector
#   content: false                   # true sends messages and results too
#   weave: { project: my-team/my-project }  # with WANDB_API_KEY

store:
  type: sqlite # where sessions are kept; or json, redis (with url), dynamodb (with table)

server:
  host: 127.0.0.1
  port: 8765
  roles: [Admin] # SolidX roles whose users may run the agent and its shell, and over MCP change access or lose data
  # allowed_origins: ["http://localhost:8768"]  # web pages that may call it, such as solidctl's chat page

mcp: # Armature as an MCP server
  remote:
    required_permission: mcp:invoke # what an API key's user needs
  audit:
    enabled: true # every request is a row of ss_mcp_audit_log
    log_response_results: true # false keeps only the requests

keyboard:
  interrupt: escape

environment:
  timeout: 120 # seconds that a shell command may run
  cwd: "" # the folder to work in; empty means the current one

python:
  timeout: 60 # seconds that one run may take
  memory: 1024 # MiB for one interpreter

ui:
  mode: fullscreen # or inline, which keeps the terminal's scrollback
  mouse: true
