name: loopjudge
description: Judge a pull request from evidence. The tests must pass, and must really check the change.

inputs:
  test:
    description: The test command, if the base's .self-evolving-loop/config.toml has none. Default is a guess from the files.
    default: ""
  base:
    description: What to compare with. Default is the branch that the pull request is for.
    default: ""
  allow:
    description: Kinds of finding that are only notes, separated by spaces.
    default: ""
  require:
    description: Kinds of finding that bar the pull request, separated by spaces.
    default: ""
  network:
    description: Set it to true if every server that the tests reach holds only test data, as a job's own services do.
    default: "false"
  working-directory:
    description: The project's folder.
    default: "."
  python:
    description: A Python of 3.11 or later, for loopjudge alone.
    default: python3

outputs:
  decision:
    description: SHIP, FIX or ABORT. Empty if there is no verdict.
    value: ${{ steps.judge.outputs.decision }}

runs:
  using: composite
  steps:
    # In an environment of its own, so that the project's Python and PATH stay as they are.
    - name: Install loopjudge
      shell: bash
      env:
        LOOPJUDGE_PYTHON: ${{ inputs.python }}
        # Only in this step, which runs none of the project's code.
        LOOPJUDGE_TOKEN: ${{ github.token }}
      run: |
        "$LOOPJUDGE_PYTHON" -m venv "$RUNNER_TEMP/loopjudge"
        bin="$RUNNER_TEMP/loopjudge/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/loopjudge/Scripts"
        "$bin/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        if [ "$GITHUB_EVENT_NAME" = merge_group ]; then
          "$bin/python" "$GITHUB_ACTION_PATH/action/queue_labels.py" "$RUNNER_TEMP/loopjudge-event.json"
        fi

    - name: Judge
      id: judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LOOPJUDGE_TEST: ${{ inputs.test }}
        LOOPJUDGE_BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        LOOPJUDGE_ALLOW: ${{ inputs.allow }}
        LOOPJUDGE_REQUIRE: ${{ inputs.require }}
        LOOPJUDGE_NETWORK: ${{ inputs.network }}
      run: |
        set -f
        bin="$RUNNER_TEMP/loopjudge/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/loopjudge/Scripts"
        if [ -z "$LOOPJUDGE_BASE$GITHUB_BASE_REF" ]; then
          echo "::error::This is no pull request, so the action needs its input 'base'."
          exit 1
        fi
        [ "$GITHUB_EVENT_NAME" != merge_group ] || export GITHUB_EVENT_PATH="$RUNNER_TEMP/loopjudge-event.json"
        # In a container job the checkout is another user's. We are about to run its code anyway.
        count=${GIT_CONFIG_COUNT:-0}
        for folder in "$GITHUB_WORKSPACE" "$GITHUB_WORKSPACE/*" "$PWD"; do
          case $folder in "" | "/*") continue ;; esac
          export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$folder"
          export GIT_CONFIG_COUNT=$((count += 1))
        done
        base=${LOOPJUDGE_BASE:-origin/$GITHUB_BASE_REF}
        flags=(--dir . --github "--base=$base")
        [ "$LOOPJUDGE_NETWORK" != true ] || flags+=(--network)
        for kind in ${LOOPJUDGE_ALLOW//,/ }; do flags+=("--allow=$kind"); done
        for kind in ${LOOPJUDGE_REQUIRE//,/ }; do flags+=("--require=$kind"); done
        # Only the base's settings replace the input, not those that the pull request adds.
        if [ -n "$LOOPJUDGE_TEST" ] && ! git cat-file -e "$base:./.self-evolving-loop/config.toml" 2>/dev/null; then
          flags+=(-- "$LOOPJUDGE_TEST")
        fi
        "$bin/loopjudge" init --dir . --test "$LOOPJUDGE_TEST" >/dev/null
        code=0
        "$bin/loopjudge" verify "${flags[@]}" || code=$?
        case $code in
          0) echo decision=SHIP ;;
          10) echo decision=FIX ;;
          12) echo decision=ABORT ;;
        esac >>"$GITHUB_OUTPUT"
        exit $code
