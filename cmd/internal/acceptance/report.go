package acceptance

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

type standing string

const (
	passed    standing = "passed"
	unchecked standing = "not_checked"
	failed    standing = "failed"
)

// Values lists them from the best to the worst.
func (standing) Values() []string { return []string{string(passed), string(unchecked), string(failed)} }

func (s standing) worseThan(other standing) bool {
	return slices.Index(s.Values(), string(s)) > slices.Index(s.Values(), string(other))
}

// A result is how a scenario or a requirement fared.
type result struct {
	ID     string   `json:"id"`
	Text   string   `json:"text"`
	Status standing `json:"status"`
	Why    string   `json:"why,omitempty"`
	// Evidence is what a scenario saw, or the scenarios that show a requirement.
	Evidence []string `json:"evidence"`
}

type report struct {
	Version   string   `json:"version"`
	Platform  string   `json:"platform"`
	Lean      string   `json:"lean"`
	Clean     bool     `json:"clean"`
	Scenarios []result `json:"scenarios"`
	Items     []result `json:"items"`
	// The counts are of Items.
	Passed     int `json:"passed"`
	Failed     int `json:"failed"`
	NotChecked int `json:"not_checked"`
	// SHA256 is the hash of this report as compact JSON, with this field empty.
	SHA256 string `json:"sha256"`

	strict bool
}

// conclude weighs each requirement by its scenarios, and seals the report.
func (r *report) conclude() error {
	counts := map[standing]*int{passed: &r.Passed, failed: &r.Failed, unchecked: &r.NotChecked}
	for _, needed := range requirements() {
		item := r.weigh(needed)
		r.Items = append(r.Items, item)
		*counts[item.Status]++
	}
	encoded, err := work.MarshalJSON(r)
	sum := sha256.Sum256(encoded)
	r.SHA256 = hex.EncodeToString(sum[:])
	return err
}

func (r *report) weigh(needed requirement) result {
	item := result{ID: needed.id, Text: needed.text, Status: passed, Evidence: []string{}}
	if needed.elsewhere != "" {
		item.Status, item.Why = unchecked, needed.elsewhere
	}
	for _, name := range needed.shownBy {
		ran := result{Status: unchecked}
		if at := slices.IndexFunc(r.Scenarios, func(s result) bool { return s.ID == name }); at >= 0 {
			ran = r.Scenarios[at]
		}
		if item.Evidence = append(item.Evidence, name+": "+string(ran.Status)); ran.Status.worseThan(item.Status) {
			item.Status, item.Why = ran.Status, "see "+name
		}
	}
	return item
}

func (r report) ExitCode() int {
	if r.Failed > 0 || r.strict && r.NotChecked > 0 {
		return int(object.No)
	}
	return 0
}

func printReport(p *porcelain.Printer, r report) {
	styles := map[standing]func(any) porcelain.Styled{passed: p.Good, unchecked: p.Warn, failed: p.Bad}
	for _, list := range [][]result{r.Scenarios, r.Items} {
		for _, item := range list {
			p.Linef("%-11s  %-24s  %s", styles[item.Status](strings.ReplaceAll(string(item.Status), "_", " ")), item.ID, item.Text)
			if item.Why != "" {
				p.Linef("%39s%s", "", p.Dim(item.Why))
			}
		}
		p.Linef("")
	}
	p.Linef("mcl %s with Lean %s on %s: %d passed, %d failed, %d not checked here", r.Version, r.Lean, r.Platform, r.Passed, r.Failed, r.NotChecked)
	p.Linef("report sha256 %s", r.SHA256)
}
