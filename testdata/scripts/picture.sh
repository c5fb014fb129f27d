#!/bin/sh
# Prints, as SVG, what a terminal shows of salmon check on a stack that has drifted. make picture runs it. It needs tmux.
set -eu
: "${SALMON_SANDBOX:?run this inside salmon sandbox}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
columns=100

cat >salmon.yaml <<'END'
stack: shop
project: demo-project
zone: europe-west1-b
vars: {size: e2-small}
nodes:
  - {kind: network, name: shop}
  - {kind: subnet, name: shop, network: shop, range: 10.0.0.0/24}
  - {kind: firewall-rule, name: shop-https, network: shop, allow: [tcp:443], source-ranges: [0.0.0.0/0]}
  - {kind: instance, name: 'web-${{ index }}', count: 3, subnet: shop, machine-type: '${{ vars.size }}'}
  - {kind: address, name: shop}
END
{
	salmon up --exclude address/shop
	gcloud compute firewall-rules update shop-https --allow=tcp:22,tcp:443 --project=demo-project
} >&2

terminal() { tmux -u -f /dev/null -S "$work/tmux" "$@"; }
command='salmon check --var size=e2-medium'
terminal new-session -d -x $columns -y 60 "unset NO_COLOR; echo '\$ $command'; $command; tmux wait-for -S shown; read _"
terminal wait-for shown
terminal capture-pane -p -e >screen
terminal kill-server

awk -v columns=$columns '
function span(text) {
	gsub(/&/, "\\&amp;", text); gsub(/</, "\\&lt;", text)
	return text == "" ? "" : "<tspan fill=\"" (faint ? "#9198a1" : colour[ink]) "\"" (bold ? " font-weight=\"bold\"" : "") ">" text "</tspan>"
}
BEGIN { ink = 39; colour[39] = "#e6edf3"; colour[31] = "#ff7b72"; colour[32] = "#3fb950"; colour[33] = "#d29922" }
{
	line = ""
	while (match($0, /\033\[[0-9;]*m/)) {
		line = line span(substr($0, 1, RSTART - 1))
		n = split(substr($0, RSTART + 2, RLENGTH - 3), codes, ";")
		for (i = 1; i <= n; i++) {
			if (codes[i] == 0) { bold = faint = 0; ink = 39 }
			else if (codes[i] == 1) bold = 1
			else if (codes[i] == 2) faint = 1
			else if (codes[i] in colour) ink = codes[i]
		}
		$0 = substr($0, RSTART + RLENGTH)
	}
	line = line span($0)
	if (line != "") { body = body "<text x=\"20\" y=\"" 12 + 20 * NR "\" xml:space=\"preserve\">" line "</text>\n"; rows = NR }
}
END {
	printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-size=\"14\"", 40 + 8.5 * columns, 32 + 20 * rows
	print " font-family=\"ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace\">"
	printf "<rect width=\"100%%\" height=\"100%%\" rx=\"8\" fill=\"#0d1117\"/>\n%s</svg>\n", body
}' screen
