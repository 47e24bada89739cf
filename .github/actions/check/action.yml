name: mcl
description: Check a built Lake project with mcl, hold a pull request against its base, and export the site.

inputs:
  directory:
    description: The folder that holds the lakefile.
    default: .
  site:
    description: Whether a run on the default branch exports the site and uploads it for GitHub Pages.
    default: "true"
  comment:
    description: Whether to post the report on a pull request. One from a fork gets it in the job's summary alone.
    default: "true"

outputs:
  site:
    description: '"true" if a site was uploaded.'
    value: ${{ steps.check.outputs.site }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - name: Install mcl and what it needs
      shell: bash
      run: |
        sudo apt-get update -q
        sudo apt-get install -qy --no-install-recommends bubblewrap libjs-katex graphviz
        # Ubuntu lets no plain user make the namespaces that the sandbox is built from.
        sudo sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || true
        CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH/../../.." -trimpath -buildvcs=false -o "$RUNNER_TEMP/mcl-bin/" ./cmd/mcl
        echo "$RUNNER_TEMP/mcl-bin" >> "$GITHUB_PATH"
    - name: Refuse a store that came with the change
      shell: bash
      working-directory: ${{ inputs.directory }}
      run: test ! -e .mcl && test ! -L .mcl
    # A pull request gets its base's store. It saves none, so nothing of it reaches another run.
    - uses: actions/cache/restore@v4
      with:
        path: |
          ${{ inputs.directory }}/.mcl
          ~/.cache/mcl
        key: mcl-${{ runner.os }}-${{ inputs.directory }}-${{ github.event.pull_request.base.sha || github.sha }}
        restore-keys: mcl-${{ runner.os }}-${{ inputs.directory }}-
    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        # A pull request is checked out as a merge into its base.
        BASE: ${{ github.event_name == 'pull_request' && 'HEAD^1' || '' }}
        SITE: ${{ inputs.site == 'true' && github.ref_name == github.event.repository.default_branch && 'true' || '' }}
      run: '"$GITHUB_ACTION_PATH/check.sh" "$RUNNER_TEMP/mcl-out"'
    - name: Report
      if: ${{ !cancelled() && steps.check.outputs.report == 'true' }}
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ inputs.comment == 'true' && github.event.pull_request.head.repo.full_name == github.repository && github.event.number || '' }}
      run: |
        cat "$RUNNER_TEMP/mcl-out/comment.md" >> "$GITHUB_STEP_SUMMARY"
        if [ -n "$NUMBER" ]; then
          gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file "$RUNNER_TEMP/mcl-out/comment.md" --edit-last --create-if-none ||
            echo "::warning::The report was not posted; the job needs the permission pull-requests: write."
        fi
    - uses: actions/cache/save@v4
      if: ${{ !cancelled() && steps.check.outputs.report == 'true' && github.event_name == 'push' }}
      with:
        path: |
          ${{ inputs.directory }}/.mcl
          ~/.cache/mcl
        key: mcl-${{ runner.os }}-${{ inputs.directory }}-${{ github.sha }}
    - uses: actions/upload-pages-artifact@v4
      if: ${{ steps.check.outputs.site == 'true' }}
      with:
        path: ${{ runner.temp }}/mcl-out/site
