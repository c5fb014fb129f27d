#!/bin/sh
# Takes a recipe from nothing to running and back, with the real gcloud. make demo runs it.
set -eu
: "${SALMON_SANDBOX:?run this inside salmon sandbox}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [ -t 1 ] && [ -z "${NO_COLOR:-}" ]; then note='\n\033[1;36m# %s\033[0m\n'; else note='\n# %s\n'; fi

# show STATUS COMMENT COMMAND...
show() {
	expected=$1 status=0
	printf "$note" "$2"
	shift 2
	printf '$ %s\n' "$*"
	"$@" || status=$?
	if [ "$status" != "$expected" ]; then
		echo "the demo expected exit status $expected, not $status" >&2
		exit 1
	fi
}

cat >salmon.yaml <<'END'
stack: shop
project: demo-project
zone: europe-west1-b
vars:
  size: e2-small

nodes:
  - kind: firewall-rule
    name: shop-https
    allow: [tcp:443]
    source-ranges: [0.0.0.0/0]
    target-tags: [web]

  - kind: instance
    name: web-${{ index }}
    count: 2
    machine-type: ${{ vars.size }}
    tags: [web]
END

show 0 "A recipe. All that follows is the real gcloud, talking to an imitation of GCP." cat salmon.yaml
show 2 "Nothing exists yet. check shows the commands that up would run." salmon check
show 0 "up runs them, and reads again to verify it." salmon up
show 0 "Somebody opens SSH by hand." gcloud compute firewall-rules update shop-https --allow=tcp:22,tcp:443 --project=demo-project
show 2 "check finds it." salmon check
show 1 "up fixes that. A resize means downtime, so it is refused." salmon up --var size=e2-medium
show 0 "With permission, the copies take turns." salmon up --var size=e2-medium --may stop-to-resize
show 0 "And back to nothing." salmon down --yes
printf "$note" "Now your own: salmon init --project demo-project, then salmon sandbox. The binary is bin/salmon."
