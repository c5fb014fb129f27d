package decl

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"salmon/engine"
	"salmon/nodes"
)

// Self stands for the node itself in the outputs that its probe names.
const Self engine.ID = "self"

// ProbeBackend answers the queries of probes. Their index is one of the sorts.
const ProbeBackend = "probe"

// The sorts of probe.
const (
	TCPProbe     = "tcp"
	HTTPProbe    = "http"
	CommandProbe = "command"
)

const (
	defaultReadyTimeout = 10 * time.Minute
	networkProbeTime    = 5 * time.Second
	commandProbeTime    = 30 * time.Second
)

// ownAddresses are the outputs that a bare port is looked for at, in this order.
var ownAddresses = []string{"ip", "internal-ip", "private-ip"}

type probe struct {
	sort  string
	words []nodes.Value
	dir   string
}

// readProbe reads ready and ready-timeout, and returns the outputs of other nodes that the probe takes.
func readProbe(keys nodes.Keys, dir string, r *Report) (_ *engine.Probe, inputs []engine.Output) {
	refuseSelfElsewhere(keys, r)
	v, declared := keys["ready"]
	timeout, timed := Scalar(keys, "ready-timeout", r, Duration)
	if !declared {
		return nil, nil
	}
	p, err := parseProbe(v)
	if !r.Check("ready", v, err) {
		return nil, nil
	}
	p.dir = dir
	ready := &engine.Probe{Timeout: defaultReadyTimeout, Query: p.query}
	if timed {
		ready.Timeout = timeout
	}
	for _, input := range Inputs(v) {
		if input.Node == Self {
			ready.Outputs = append(ready.Outputs, input.Name)
		} else {
			inputs = append(inputs, input)
		}
	}
	if p.isBarePort() {
		ready.Outputs = []string{strings.Join(ownAddresses, " or ")}
	}
	return ready, inputs
}

func refuseSelfElsewhere(keys nodes.Keys, r *Report) {
	for key, v := range keys {
		if key != "ready" && slices.ContainsFunc(Inputs(v), func(o engine.Output) bool { return o.Node == Self }) {
			r.Check(key, v, errors.New("a node's own output is known only once it is up: use self under ready alone"))
		}
	}
}

func parseProbe(v nodes.Value) (p probe, err error) {
	const forms = "one of {tcp: PORT}, {http: URL} and {command: …}"
	if v.Shape != nodes.Mapped {
		return p, WrongShape(v, forms)
	} else if len(v.Keys) != 1 {
		return p, errors.New("it takes one key: write " + forms)
	}
	typed := Names(v.Keys)[0]
	if p.sort, err = Choice(typed, []string{TCPProbe, HTTPProbe, CommandProbe}); err != nil {
		return p, err
	}
	switch target := v.Keys[typed]; {
	case p.sort == CommandProbe:
		p.words, err = Command(target)
	case target.Shape != nodes.Scalar:
		err = WrongShape(target, "one value")
	default:
		p.words = []nodes.Value{target}
		if !p.isBarePort() {
			err = checkTarget(p.sort, target)
		} else {
			_, err = Int(target.String(), 1, lastPort)
		}
	}
	if err != nil {
		return p, At(v.Keys[typed], fmt.Errorf("%s: %w", p.sort, err))
	}
	return p, nil
}

const lastPort = 65535

func (p probe) isBarePort() bool {
	return p.sort == TCPProbe && len(Inputs(p.words[0])) == 0 && !strings.ContainsAny(p.words[0].String(), ":.")
}

// checkTarget checks an address with a placeholder for each output. One that starts with an output is always accepted.
func checkTarget(sort string, v nodes.Value) error {
	standIns := map[engine.Output]string{}
	for _, input := range Inputs(v) {
		standIns[input] = "1"
	}
	filled, _ := Fill(v, standIns)
	text, open := strings.TrimSpace(filled.String()), v.Parts[0].Output != engine.Output{}
	if sort == TCPProbe {
		host, port, err := net.SplitHostPort(text)
		if _, bad := Int(port, 1, lastPort); err != nil || bad != nil || host == "" {
			return errors.New("it is not a valid address: write PORT or HOST:PORT")
		}
		return nil
	}
	address, err := url.Parse(text)
	if !open && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return errors.New("it is not a valid URL: write one such as http://${{ self.ip }}/healthz")
	}
	return nil
}

func (p probe) query(outputs map[string]string, inputs map[engine.Output]string) (engine.Query, error) {
	q := engine.Query{Backend: ProbeBackend, Index: p.sort, Timeout: networkProbeTime, Late: true}
	if p.sort == CommandProbe {
		q.Dir, q.Timeout = p.dir, commandProbeTime
	} else {
		q.Argv = []string{p.sort}
	}
	if p.isBarePort() {
		for _, name := range ownAddresses {
			if host, _, _ := strings.Cut(outputs[name], ","); host != "" {
				q.Argv = append(q.Argv, net.JoinHostPort(host, strings.TrimSpace(p.words[0].String())))
				return q, nil
			}
		}
		return q, errors.New("it has no address to probe")
	}
	own := map[engine.Output]string{}
	for name, value := range outputs {
		own[engine.Output{Node: Self, Name: name}] = value
	}
	for _, word := range p.words {
		word, _ = Fill(word, own)
		word, complete := Fill(word, inputs)
		if !complete {
			return q, fmt.Errorf("its probe takes %s, which has no value now", Inputs(word)[0])
		}
		q.Argv = append(q.Argv, word.String())
	}
	return q, nil
}

// InputsOfOthers is Inputs without the node's own outputs.
func InputsOfOthers(v nodes.Value) []engine.Output {
	return slices.DeleteFunc(Inputs(v), func(input engine.Output) bool { return input.Node == Self })
}
