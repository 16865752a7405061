# Save as .github/workflows/mpisim.yml. It expects scenarios below tests/, and mpisim's Debian 12
# package at the address in the repository variable MPISIM_DEB_URL.
name: mpisim
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - name: Install mpisim
        env:
          PACKAGE: ${{ vars.MPISIM_DEB_URL }}
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git
          curl --fail --location --output /tmp/mpisim.deb "$PACKAGE"
          apt-get install -y --no-install-recommends /tmp/mpisim.deb
      - uses: actions/checkout@v4
      - name: Try every schedule
        run: mpisim test --junit junit.xml --sarif mpisim.sarif tests
      # Leave this step out if the repository has no code scanning.
      - name: Mark the faulty lines
        if: ${{ !cancelled() && hashFiles('mpisim.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: mpisim.sarif
      - name: Keep the failing schedules
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: mpisim
          path: |
            junit.xml
            mpisim-schedules
