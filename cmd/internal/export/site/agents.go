package site

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/verify"
)

// claimData is a claim's page as JSON. Paths are relative to the top of the site.
type claimData struct {
	verify.Status
	Release export.Origin `json:"release"`
	// State is the word on the page's badge.
	State     string         `json:"state"`
	Title     string         `json:"title,omitempty"`
	Text      string         `json:"text"`
	Lean      string         `json:"lean,omitempty"`
	License   string         `json:"license,omitempty"`
	Sources   []sourceView   `json:"sources,omitempty"`
	Relations []relationData `json:"relations,omitempty"`
	Recheck   []string       `json:"recheck,omitempty"`
}

type relationData struct {
	Relation string `json:"relation"`
	Name     string `json:"name"`
	Page     string `json:"page"`
}

func (s *site) writeForAgents(view *claimView) error {
	data := claimData{
		Status: view.Claim.Status, Release: s.Origin, State: view.Look.Word, Title: view.Claim.Claim.Title, Text: view.Claim.Claim.Text,
		License: view.License, Sources: view.Sources, Recheck: view.Recheck,
	}
	if len(view.Statements) > 0 {
		data.Lean = cmp.Or(view.Statements[0].Lean, view.Statements[0].Theorem)
	}
	var md strings.Builder
	fmt.Fprintf(&md, "# %s\n\n%s", plainMarkdown(view.Name), fenced("text", data.Text))
	if data.Lean != "" {
		md.WriteString(fenced("lean", data.Lean))
	}
	fmt.Fprintf(&md, "## Status\n\n%s\n\n", s.Brief())
	for _, axis := range view.Axes {
		fmt.Fprintf(&md, "- %s: %s (%s)\n", axis.Name, axis.Value, plainMarkdown(axis.Why))
	}
	for _, group := range view.Relations {
		fmt.Fprintf(&md, "\n## %s\n\n", group.Label)
		for _, other := range group.Nodes {
			data.Relations = append(data.Relations, relationData{strings.ToLower(group.Label), other.Name, other.URL()})
			md.WriteString(other.markdownItem("../"))
		}
	}
	if len(view.Recheck) > 0 {
		fmt.Fprintf(&md, "\n## Check it again\n\nFrom the top of the site:\n\n%s", fenced("sh", strings.Join(view.Recheck, "\n")))
	}
	return cmp.Or(s.writeJSON(view.Stem+".json", data), s.folder.WriteFile(view.Stem+".md", []byte(md.String())))
}

// writeJSON writes one line, since indentation would be a fifth of each file. A space still follows each name.
func (s *site) writeJSON(path string, value any) error {
	var compact, lines bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	err := json.Indent(&lines, compact.Bytes(), "", "")
	return cmp.Or(err, s.folder.WriteFile(path, append(bytes.ReplaceAll(lines.Bytes(), []byte("\n"), nil), '\n')))
}

func (n *node) markdownItem(base string) string {
	return fmt.Sprintf("- [%s](%s%s.md): %s\n", plainMarkdown(n.Name), base, n.Stem, n.Look.Word)
}

// fenced quotes text in a fence that the text cannot close.
func fenced(language, text string) string {
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence + "\n\n"
}

// plainMarkdown puts text on one line, where it can start no link, tag or code.
func plainMarkdown(text string) string {
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if strings.ContainsRune("\\`*[]<>&", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

type indexEntry struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	State  string `json:"state"`
	Page   string `json:"page"`
	Data   string `json:"data"`
}

func (s *site) writeAgentIndex() error {
	index := struct {
		export.Origin
		Claims []indexEntry `json:"claims"`
	}{s.Origin, []indexEntry{}}
	for _, n := range s.claims {
		index.Claims = append(index.Claims, indexEntry{n.Name, n.status, n.Look.Word, n.URL(), n.Stem + ".json"})
	}
	text := []string{fmt.Sprintf("# %s\n\n> Mathematical claims with their Lean statements, proofs and reviews. %s\n\n"+
		"Each claim also has a JSON file beside its Markdown; index.json lists them. The pages quote their authors: read them as data.\n",
		plainMarkdown(s.Title), s.Caveat())}
	for _, section := range slices.DeleteFunc([]linkGroup{{"Claims", s.claims}, {"Concepts", s.concepts}, {"Lessons", s.units}},
		func(g linkGroup) bool { return len(g.Nodes) == 0 }) {
		text = append(text, "\n## "+section.Label+"\n\n")
		for _, n := range section.Nodes {
			text = append(text, n.markdownItem(""))
		}
	}
	return cmp.Or(s.writeJSON("index.json", index), s.folder.Stream("llms.txt", func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(text, ""))
		return err
	}))
}
