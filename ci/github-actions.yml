# Gates each change to a repository of SONiC configurations. UNTESTED: it has never run on GitHub.
#
# Copy it to .github/workflows/ there, and set the repository variable ROCELAB_DEB_URL to where you
# keep the package that `make deb` built. Each switch has a folder under switches/, with its
# config_db.json and, in the traditional buffer model, its pg_profile_lookup.ini.
name: fabric
on: [push, pull_request]

jobs:
  rocelab:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install rocelab
        env:
          URL: ${{ vars.ROCELAB_DEB_URL }}
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git
          curl -fsSL -o /tmp/rocelab.deb "$URL"
          apt-get install -y /tmp/rocelab.deb
          rocelab doctor
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        if: github.event_name == 'pull_request'
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: .base
      - name: Gate each switch
        shell: bash
        run: |
          status=0
          for switch in switches/*/; do
            base=()
            for file in .base/"$switch"*; do
              if [[ -f $file ]]; then base+=(--base "$file"); fi
            done
            rocelab gate "$switch"* "${base[@]}" -j 0 --budget 10min --markdown \
              --out "out/$switch" --junit "out/${switch}junit.xml" | tee -a "$GITHUB_STEP_SUMMARY" || status=1
          done
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: out
