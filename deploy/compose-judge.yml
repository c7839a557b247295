# Lets the embedder's worker reach a judge on another machine. Set PATTERN_EXAMINER_JUDGE_URL and
# PATTERN_EXAMINER_JUDGE_MODEL in settings.env, and any PATTERN_EXAMINER_JUDGE_KEY in judge.env.
#   docker compose --file docker-compose.yml --file deploy/compose-judge.yml up --wait
services:
  embedder-worker:
    networks: [inside, outside]
    env_file: [{ path: judge.env, required: false }]
