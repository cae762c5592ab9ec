name: runner
description: Build the solutions in a repository, run their cases, and fail if any is not as expected.

inputs:
  args:
    description: The command and its arguments, such as `verify --strict`. Quote them as in a shell.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  cache-key:
    description: A name that keeps this job's cache apart from those of a matrix's other jobs.
    default: ""

runs:
  using: composite
  steps:
    - name: Install the runner
      shell: bash
      # In a composite action, these two values are only right in `env`.
      env:
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases/download
        VERSION: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
    # A cache cannot be replaced, so each run saves a new one and restores the latest.
    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/runner-cache
        key: runner-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ inputs.cache-key }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: runner-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ inputs.cache-key }}-
    - name: Judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.args }}
        RUNNER_CACHE_DIR: ${{ runner.temp }}/runner-cache
      run: bash "$GITHUB_ACTION_PATH/.github/action/judge.sh"
    # A failing run is the one that is most likely to be repeated, so its builds are saved too.
    - if: ${{ !cancelled() && steps.restore.outputs.cache-primary-key }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/runner-cache
        key: ${{ steps.restore.outputs.cache-primary-key }}
