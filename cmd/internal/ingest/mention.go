package ingest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// The formats whose records others can name.
const (
	Erdos = "erdos"
	OEIS  = "oeis"
	ArXiv = "arxiv"
)

var mentionable = []struct {
	format string
	kind   object.Kind
	// hints spare most texts the pattern, which is slow.
	hints   []string
	pattern *regexp.Regexp
}{
	{Erdos, object.KindClaim, []string{"erd"},
		regexp.MustCompile(`(?i)erdosproblems\.com/(\d+)|\berd(?:o|ő|ö|\\H\{o\}|\\H o)s(?:[ ~]+problem[ ~]*\\?#?|[ ~]*\\?#|[_-]|[ ]?)(\d{1,4})(?:[^\d]|$)`)},
	{OEIS, object.KindSource, []string{"a0", "a1", "a2", "a3", "a4"}, regexp.MustCompile(`\b(A\d{6})\b`)},
	{ArXiv, object.KindSource, []string{"arxiv"},
		regexp.MustCompile(`(?i)arxiv(?:\.org/(?:abs|pdf)/|[:.] ?)(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})`)},
}

// Mention returns the form in which [object.Origin] lists an outside record.
func Mention(format, id string) string { return format + ":" + id }

// MentionsIn finds the Erdős problems, OEIS entries and arXiv papers that text names.
func MentionsIn(text string) []string {
	var mentions []string
	lower := strings.ToLower(text)
	for _, m := range mentionable {
		if !slices.ContainsFunc(m.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, match := range m.pattern.FindAllStringSubmatch(text, -1) {
			mentions = append(mentions, Mention(m.format, strings.Join(match[1:], "")))
		}
	}
	return mentions
}

// mentionEdge returns the link that a mention stands for. A campaign holds the problem that it names.
func mentionEdge(from object.EntityID, kind object.Kind, mention string) (object.Edge, bool) {
	format, id, _ := strings.Cut(mention, ":")
	for _, m := range mentionable {
		if to := ID(m.kind, format, id); m.format == format && to != from {
			if kind == object.KindCampaign {
				return object.Edge{Type: object.EdgePartOf, From: to, To: from}, true
			}
			return object.Edge{Type: object.EdgeCites, From: from, To: to}, true
		}
	}
	return object.Edge{}, false
}

// linkEarlier adds the edges from records that named these ones before they arrived.
func (p *Plan) linkEarlier() error {
	if !slices.Contains([]string{Erdos, OEIS, ArXiv}, p.format.Name) {
		return nil
	}
	for _, kind := range []object.Kind{object.KindClaim, object.KindSource, object.KindConcept, object.KindCampaign} {
		for id, err := range p.store.Entities(kind) {
			if err != nil {
				return err
			}
			if _, read := p.places[id]; read {
				continue
			}
			if err := p.linkFrom(id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) linkFrom(id object.EntityID) error {
	heads, err := p.store.Heads(id)
	if err != nil || len(heads) == 0 || heads[0].Origin == nil || heads[0].Retracted {
		return err
	}
	for _, mention := range heads[0].Origin.Mentions {
		edge, ok := mentionEdge(id, heads[0].Of, mention)
		_, fromRead := p.places[edge.From]
		_, toRead := p.places[edge.To]
		if !ok || !fromRead && !toRead {
			continue
		}
		e, err := edgeEntry(edge, heads[0].Origin)
		if err != nil {
			return err
		}
		if err := p.spoolEdge(e); err != nil {
			return err
		}
	}
	return nil
}
