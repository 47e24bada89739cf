package blueprint

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/bibtex"
	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
	"github.com/mathclaim/mcl/object"
)

// proofJoint stands between the proofs that one report keeps.
const proofJoint = "\n\n"

// proseOf is a proof as its node's report keeps it.
func proseOf(proof *tex.Environment) string {
	if proof.Title == "" {
		return proof.Text
	}
	return proof.Title + "\n" + proof.Text
}

// document returns the blueprint as one LaTeX text without its nodes and their proofs, so that it
// repeats nothing that may be restricted later. Two commands say where they stood:
//
//	\mclnode{environment}{entity}{labels}
//	\mclproof{entity}{from}{to}{title}{labels}     those bytes of the proofs that the node's report keeps, and how many of them are the title
func (b *blueprint) document(in *ingest.Input) string {
	standIns := map[*tex.Environment]string{}
	for _, n := range b.nodes {
		standIns[n.Environment] = fmt.Sprintf(`\mclnode{%s}{%s}{%s}`, n.Name, b.entity(n), strings.Join(n.labels, ","))
		from := 0
		for _, proof := range n.proofs {
			to := from + len(proseOf(proof))
			standIns[proof] = fmt.Sprintf(`\mclproof{%s}{%d}{%d}{%d}{%s}`, b.entity(n), from, to, len(proof.Title), strings.Join(proof.List("label"), ","))
			from = to + len(proofJoint)
		}
	}
	return b.Outline(b.environments, standIns) + b.bibliography(in)
}

var citation = regexp.MustCompile(`\\[A-Za-z]*[cC]ite[a-z]*\*?(?:\s*\[[^\]]*\])*\s*\{([^{}]*)\}`)

// bibliography does BibTeX's work for the entries that are cited.
func (b *blueprint) bibliography(in *ingest.Input) string {
	cited := map[string]bool{}
	for _, m := range citation.FindAllStringSubmatch(b.Text, -1) {
		for _, key := range tex.List(m[1]) {
			cited[strings.ToLower(key)] = true
		}
	}
	if len(cited) == 0 || strings.Contains(b.Text, `\begin{thebibliography}`) {
		return ""
	}
	var items [][2]string
	for _, file := range b.bibFiles(in) {
		entries, err := bibtex.Entries(in, file)
		if err != nil {
			in.Warn(ingest.Place{File: file}, "its references are left out: %v", err)
			continue
		}
		b.Files = append(b.Files, file)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			// As in BibTeX, a key's case does not count, and its first entry does.
			if wanted, named := cited[strings.ToLower(key)]; wanted || cited["*"] && !named {
				items, cited[strings.ToLower(key)] = append(items, [2]string{key, reference(entries[key])}), false
			}
		}
	}
	if len(items) == 0 {
		return ""
	}
	slices.SortFunc(items, func(a, b [2]string) int {
		return cmp.Or(cmp.Compare(sortKey(a[1]), sortKey(b[1])), cmp.Compare(a[0], b[0]))
	})
	list := []string{"", `\begin{thebibliography}{}`}
	for _, item := range items {
		list = append(list, `\bibitem{`+item[0]+`} `+item[1])
	}
	return strings.Join(append(list, `\end{thebibliography}`), "\n")
}

// sortKey is the last word of the first name.
func sortKey(reference string) string {
	first, _, _ := strings.Cut(reference, `\emph`)
	first, _, _ = strings.Cut(first, ",")
	first = strings.TrimRight(first, ". ")
	return strings.ToLower(first[strings.LastIndex(first, " ")+1:])
}

// bibFiles returns those that the blueprint names. Often only its printed version names any, so else it is those beside it.
func (b *blueprint) bibFiles(in *ingest.Input) (files []string) {
	folder := path.Dir(b.Main)
	for _, name := range tex.List(strings.Join(append(b.Arguments("bibliography"), b.Arguments("addbibresource")...), ",")) {
		if file, inside := in.Resolve(path.Join(folder, strings.TrimSuffix(name, ".bib")+".bib")); inside && in.Has(file) {
			files = append(files, file)
		} else {
			in.Warn(ingest.Place{File: b.Main}, "the bibliography %s is not in the folder being imported, so its citations will lead nowhere", name)
		}
	}
	if len(files) > 0 {
		return ingest.Distinct(files)
	}
	return slices.DeleteFunc(slices.Clone(in.All(".bib")), func(file string) bool { return path.Dir(file) != folder || ingest.Ending(file) != ".bib" })
}

func reference(source *object.Source) string {
	get := func(field string) string { return ingest.Value(source.Citation, field) }
	where := ingest.Distinct([]string{
		strings.TrimSpace(cmp.Or(get("journal"), get("journaltitle"), get("booktitle"), get("series")) + " " + get("volume")),
		get("pages"), get("publisher"), get("school"), get("howpublished"), cmp.Or(get("year"), get("date")),
	})
	parts := ingest.Distinct([]string{
		strings.Join(source.Authors, ", "), `\emph{` + cmp.Or(get("title"), source.Title) + "}", strings.Join(where, ", "), strings.TrimSuffix(get("note"), "."),
	})
	text := strings.Join(parts, ". ") + "."
	if address := source.Locator; address != "" && !strings.Contains(text, address) {
		return text + ` \url{` + address + "}"
	} else if address == "" && strings.EqualFold(cmp.Or(get("archiveprefix"), get("eprinttype")), "arxiv") {
		return text + ` \url{https://arxiv.org/abs/` + get("eprint") + "}"
	}
	return text
}

// Marks are what a blueprint says of one of its nodes. Nothing has checked them.
type Marks struct {
	Stated, Proved, InMathlib, NotReady bool
	Discussion                          string
}

// MarksOf reads the report that an import gave a node.
func MarksOf(report *object.Report) Marks {
	has := func(mark string) bool { return ingest.Value(report.Properties, mark) != "" }
	return Marks{has(markStatementOK), has(markProofOK), has("mathlibok"), has("notready"), ingest.Value(report.Properties, "discussion")}
}

// ReportOf returns the entity of a node's report, which also keeps its proofs in prose.
func ReportOf(node *object.Origin) object.EntityID {
	return object.DeriveEntityID(object.KindEvidence, name, node.ID, "marks")
}
