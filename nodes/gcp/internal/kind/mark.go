package kind

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"salmon/engine"
)

// These are on users' resources, and can never change.
const (
	StackLabel   = "salmon-stack"
	ClusterLabel = "salmon-cluster-stack"
	PoolLabel    = "salmon-pool-stack"
	QueueLabel   = "salmon-queue-stack"
	KeepLabel    = "salmon-keep"
	MadeLabel    = "salmon-made"
	ArgsLabel    = "salmon-args"
	// StartLabel is on an instance that salmon is about to stop, or has stopped, and has yet to start again.
	StartLabel = "salmon-start-owed"
	// PasswordLabel is on a secret whose password salmon is about to set, or has set, and has yet to write to it.
	PasswordLabel = "salmon-password-owed"
	// KeptChildLabel starts the label by which a resource records that one of its children is kept.
	KeptChildLabel = "salmon-keep-"
)

// MarkLabels are those that no recipe may set, on any kind.
var MarkLabels = []string{
	StackLabel, ClusterLabel, PoolLabel, QueueLabel, KeepLabel, MadeLabel, ArgsLabel, StartLabel, PasswordLabel,
}

const NotOwned engine.Reason = "not-owned"

// A Claim is whose a resource is.
type Claim struct {
	// Owner is the stack that marked it, if one did.
	Owner string
	// Kept says that its lifecycle is recorded as keep or protect.
	Kept bool
	// Made holds a hash of each fixed key that was declared when it was created, or None. Args holds one of each of its
	// extra-args. A write never changes them, and a resource that was adopted has neither.
	Made, Args string
	// Ours says that the stack may change it: it is the owner, or adopts it. The driver decides that.
	Ours bool
}

// A Mark is the way in which a kind's resources carry their claim.
type Mark interface {
	// Key is that of the field which holds it.
	Key() string
	Read(Observed) Claim
	// Write returns what that field should be. With no Owner, the live marks stay as they are.
	// Managed says whether the recipe declares the field.
	Write(c Change, managed bool, claim Claim) Value
	// Strip returns a value of that field without the marks.
	Strip(Value) Value
}

// InLabel is a mark in the field labels, under this key.
type InLabel string

const InLabels InLabel = StackLabel

func (InLabel) Key() string { return "labels" }

func (label InLabel) Read(o Observed) Claim {
	pairs := o.Live("labels").Pairs
	return Claim{Owner: pairs[string(label)], Kept: pairs[KeepLabel] == "true", Made: pairs[MadeLabel],
		Args: pairs[ArgsLabel]}
}

func (label InLabel) Write(c Change, _ bool, claim Claim) Value {
	if claim.Owner == "" {
		return c.Declared
	}
	marked := Value{Pairs: map[string]string{}, Unset: slices.Clone(c.Declared.Unset)}
	maps.Copy(marked.Pairs, c.Declared.Pairs)
	if claim.Made != "" {
		marked.Pairs[MadeLabel] = claim.Made
	}
	if claim.Args != "" {
		marked.Pairs[ArgsLabel] = claim.Args
	}
	if marked.Pairs[string(label)] = claim.Owner; claim.Kept {
		marked.Pairs[KeepLabel] = "true"
	} else {
		marked.Unset = append(marked.Unset, KeepLabel)
	}
	return marked
}

func (label InLabel) Strip(v Value) Value {
	v.Pairs = maps.Clone(v.Pairs)
	maps.DeleteFunc(v.Pairs, func(key, _ string) bool {
		return key == string(label) || slices.Contains(MarkLabels, key) || strings.HasPrefix(key, KeptChildLabel)
	})
	return v
}

// InText is a mark at the end of the text that has this key.
type InText string

const InDescription InText = "description"

var marksPattern = regexp.MustCompile(
	`\s*(?:\[salmon-args=(\w+)\] )?(?:\[salmon-made=(\w+)\] )?(\[salmon-keep=true\] )?` +
		`\[salmon-stack=([-_a-z0-9]+)\]\s*$`)

// shortestLimit is the length of the shortest description that an API takes.
const shortestLimit = 256

func (key InText) Key() string { return string(key) }

func (key InText) Read(o Observed) Claim {
	if found := marksPattern.FindStringSubmatch(o.Live(string(key)).Text()); found != nil {
		return Claim{Owner: found[4], Kept: found[3] != "", Made: found[2], Args: found[1]}
	}
	return Claim{}
}

func (key InText) Write(c Change, managed bool, claim Claim) Value {
	liveMarks := marksPattern.FindString(c.Live.Text())
	liveText := strings.TrimSuffix(c.Live.Text(), liveMarks)
	text, marks := c.Declared.Text(), strings.TrimSpace(liveMarks)
	if !managed {
		text = liveText
	}
	if claim.Owner != "" {
		if marks = "[" + StackLabel + "=" + claim.Owner + "]"; claim.Kept {
			marks = "[" + KeepLabel + "=true] " + marks
		}
		if live := marksPattern.FindStringSubmatch(liveMarks); live != nil {
			claim.Args, claim.Made = live[1], live[2]
		}
		made := ""
		if claim.Args != "" {
			made = "[" + ArgsLabel + "=" + claim.Args + "] "
		}
		if claim.Made != "" {
			made += "[" + MadeLabel + "=" + claim.Made + "] "
		}
		// The hashes must not make a description too long that would fit without them.
		if length := len(text + " " + marks); length > shortestLimit || length+len(made) <= shortestLimit {
			marks = made + marks
		}
	}
	if marks == strings.TrimSpace(liveMarks) && strings.TrimSpace(text) == strings.TrimSpace(liveText) {
		return c.Live
	}
	return One(strings.TrimSpace(text + " " + marks))
}

func (InText) Strip(v Value) Value {
	return One(strings.TrimSpace(marksPattern.ReplaceAllString(v.Text(), "")))
}
