package gcp

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"salmon/internal/decl"
	"salmon/nodes"
)

// none is how a recipe says that there must be no such thing.
const none = "none"

// scalar is the type of a value whose spelling does not depend on its node.
func scalar(name string, parse func(string) (string, error)) valueType {
	return valueType{name: name, form: nodes.FormText, parse: func(_ *node, text string) (string, error) { return parse(text) }}
}

// normalised is scalar for values that GCP, too, spells in several ways.
func normalised(name string, parse func(string) (string, error)) valueType {
	t := scalar(name, parse)
	t.fromJSON = parse
	return t
}

// matching takes text that fits a pattern, which keeps commas and gcloud's other syntax out of its lists.
func matching(name, pattern, advice string) valueType {
	check := checkBy(name, pattern, advice)
	return scalar(name, func(text string) (string, error) { return text, check(text) })
}

func checkBy(name, pattern, advice string) func(string) error {
	valid := regexp.MustCompile(`^(` + pattern + `)$`)
	return func(text string) error {
		if !valid.MatchString(text) {
			return fmt.Errorf("%q is no %s: %s", text, name, advice)
		}
		return nil
	}
}

// oneOf takes choices in any letter case. A live value outside them is compared as it is.
func oneOf(choices ...string) valueType {
	t := scalar("choice", func(text string) (string, error) { return decl.Choice(text, choices) })
	t.choices = choices
	t.fromJSON = func(text string) (string, error) {
		if choice, err := decl.Choice(text, choices); err == nil {
			return choice, nil
		}
		if strings.HasSuffix(text, "UNSPECIFIED") { // the API's word for leaving it out
			return "", nil
		}
		return text, nil
	}
	return t
}

func number(least, most int) valueType {
	t := scalar("number", func(text string) (string, error) {
		n, err := decl.Int(text, least, most)
		return strconv.Itoa(n), err
	})
	t.form, t.fromJSON = nodes.FormNumber, readNumber
	return t
}

func readNumber(text string) (string, error) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return "", fmt.Errorf("%q is no whole number", text)
	}
	return strconv.Itoa(n), nil
}

// number returns a value of a numeric type, whose text has been checked.
func (v value) number() int {
	n, _ := strconv.Atoi(v.text())
	return n
}

var boolean = func() valueType {
	t := normalised("true or false", func(text string) (string, error) {
		b, err := decl.Bool(text)
		return strconv.FormatBool(b), err
	})
	t.form = nodes.FormBoolean
	return t
}()

var freeText = scalar("text", func(text string) (string, error) { return text, checkUTF8(text) })

func checkUTF8(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("it is not UTF-8 text: save it as UTF-8, or encode it as base64")
	}
	return nil
}

var resourceName = scalar("name", func(text string) (string, error) { return text, checkResourceName(text) })

// catalogName is the name of something that GCP offers, such as a disk type: in any case, bare or as a path.
func catalogName(name, example string) valueType {
	check := checkBy(name, `[a-z0-9][-_.a-z0-9]{0,99}`, "write one such as "+example)
	return normalised(name, func(text string) (string, error) {
		text = strings.ToLower(baseName(text))
		return text, check(text)
	})
}

var machineType = func() valueType {
	t := catalogName("machine type", "e2-medium")
	return normalised(t.name, func(text string) (string, error) {
		name, err := t.fromJSON(text)
		// GCP leaves the family out of an N1 custom type.
		return strings.Replace(name, "n1-custom-", "custom-", 1), err
	})
}()

// imageName takes a name, or a path that gcloud resolves.
var imageName = matching("name or path", `[a-z0-9][-_.:/a-zA-Z0-9]*`, "write its name, or a path that starts with projects/")

var projectID = scalar("project id", parseProject)

var sizePattern = regexp.MustCompile(`^(\d{1,6})(?:\.0+)? *(g|gb|gib|t|tb|tib)?$`)

// gigabytes counts as GCP does, where a GB is 2^30 bytes and a TB 1,024 of them.
var gigabytes = func() valueType {
	t := scalar("size", func(text string) (string, error) {
		parts := sizePattern.FindStringSubmatch(strings.ToLower(text))
		if parts == nil || strings.Trim(parts[1], "0") == "" {
			return "", fmt.Errorf("%q is no size: write whole gigabytes or terabytes, such as 20, 20GB or 2TB", text)
		}
		size := one(parts[1]).number()
		if strings.HasPrefix(parts[2], "t") {
			size *= 1024
		}
		return strconv.Itoa(size), nil
	})
	t.fromJSON = readNumber
	t.show = func(_ *node, size string) string { return size + "GB" }
	return t
}()

// onlyGrows is the whyNot of a size.
func onlyGrows(_ *situation, c change) string {
	if c.declared.number() < c.live.number() {
		return "a disk cannot shrink: declare the live size"
	}
	return ""
}

var ipAddress = normalised("IP address", parseIP)

func parseIP(text string) (string, error) {
	ip, err := netip.ParseAddr(text)
	if err != nil || ip.Zone() != "" {
		return "", fmt.Errorf("%q is no IP address: write one such as 10.0.0.5", text)
	}
	return ip.String(), nil
}

// cidr takes a range, or one address for itself.
var cidr = func() valueType {
	t := scalar("CIDR range", func(text string) (string, error) {
		prefix, err := parsePrefix(text)
		if err == nil && prefix != prefix.Masked() {
			err = fmt.Errorf("%s has host bits set: write %s for the range, or %s for the one address", text, prefix.Masked(), prefix.Addr())
		}
		return prefix.String(), err
	})
	t.fromJSON = func(text string) (string, error) {
		prefix, err := parsePrefix(text)
		return prefix.Masked().String(), err
	}
	return t
}()

func parsePrefix(text string) (netip.Prefix, error) {
	if ip, err := netip.ParseAddr(text); err == nil && ip.Zone() == "" {
		return netip.PrefixFrom(ip, ip.BitLen()), nil
	}
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, fmt.Errorf("%q is no CIDR range: write one such as 10.0.0.0/24", text)
	}
	return prefix, nil
}

var labels = mapOf(
	checkBy("label key", `[\p{Ll}\p{Lo}][-_\p{Ll}\p{Lo}\p{N}]{0,62}`, "use at most 63 lower-case letters, digits, hyphens and underscores, starting with a letter"),
	matching("label value", `[-_\p{Ll}\p{Lo}\p{N}]{0,63}`, "use at most 63 lower-case letters, digits, hyphens and underscores"))

// labelsField is the labels of a kind whose update takes --update-labels and --remove-labels.
var labelsField = field{
	key: "labels", path: "labels", value: labels, change: live, doc: "Labels. Others than these stay; null removes one.",
	updateFlags: func(_ *situation, c change) []string {
		return append(optionalFlag("--update-labels", joinPairs(c.declared.pairs)), optionalFlag("--remove-labels", strings.Join(c.declared.unset, ","))...)
	},
}
