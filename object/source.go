package object

import "cmp"

// The kinds of [Source], [Concept] and [Artifact].
const (
	KindSource   Kind = "source"
	KindConcept  Kind = "concept"
	KindArtifact Kind = "artifact"
)

func init() {
	register[Source]()
	register[Concept]()
	register[Artifact]()
}

// A Source is where a piece of mathematics comes from. Its version gives the
// date it was acquired, its licence and whether it is restricted.
type Source struct {
	Type    SourceType `json:"type"`
	Title   string     `json:"title"`
	Authors []string   `json:"authors,omitempty"`
	// Locator is a URL, DOI or other address that finds it again.
	Locator string `json:"locator,omitempty"`
	// Text is the passage that claims were taken from; Content is a whole file.
	Text     string     `json:"text,omitempty"`
	Content  CID        `json:"content,omitzero"`
	Citation []Property `json:"citation,omitempty"`
	Notes    string     `json:"notes,omitempty"`
	// Original is the imported record, byte for byte.
	Original CID `json:"original,omitzero"`
}

// A Property is a named value whose name comes from outside, such as a BibTeX field.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A SourceType says what sort of thing a source is.
type SourceType string

// The types of source.
const (
	SourcePaper        SourceType = "paper"
	SourceTextbook     SourceType = "textbook"
	SourceBenchmark    SourceType = "benchmark"
	SourceRepository   SourceType = "repository"
	SourceWebpage      SourceType = "webpage"
	SourceDataset      SourceType = "dataset"
	SourceUser         SourceType = "user_statement"
	SourceConversation SourceType = "conversation"
	SourceArchive      SourceType = "archive"
)

// Values lists the types.
func (SourceType) Values() []string {
	return valuesOf(SourcePaper, SourceTextbook, SourceBenchmark, SourceRepository, SourceWebpage,
		SourceDataset, SourceUser, SourceConversation, SourceArchive)
}

// Kind returns [KindSource].
func (*Source) Kind() Kind { return KindSource }

func (s *Source) validate() error {
	return cmp.Or(checkEnum("type of source", s.Type), require(KindSource, "title", hasText(s.Title)))
}

// A Concept is a mathematical idea, which is neither true nor false.
type Concept struct {
	Title       string   `json:"title"`
	Aliases     []string `json:"aliases,omitempty"`
	Description string   `json:"description,omitempty"`
	Domains     []string `json:"domains,omitempty"`
	// Declarations names the Lean declarations that define it.
	Declarations []string    `json:"declarations,omitempty"`
	Crosswalks   []Crosswalk `json:"crosswalks,omitempty"`
	Citations    []Citation  `json:"citations,omitempty"`
	Original     CID         `json:"original,omitzero"`
}

// A Crosswalk points at an entry of an outside taxonomy and copies none of it.
type Crosswalk struct {
	Taxonomy string `json:"taxonomy"`
	ID       string `json:"id"`
	Source   string `json:"source,omitempty"`
	License  string `json:"license,omitempty"`
}

// Kind returns [KindConcept].
func (*Concept) Kind() Kind { return KindConcept }

func (c *Concept) validate() error { return require(KindConcept, "title", hasText(c.Title)) }

// Refers implements [Referrer].
func (c *Concept) Refers() []EntityID { return citedSources(c.Citations) }

// An Artifact is a file with a description.
type Artifact struct {
	Content   CID    `json:"content"`
	MediaType string `json:"media_type"`
	Size      int64  `json:"size"`
	// SHA256 is the hash of the whole file, in hex.
	SHA256 string `json:"sha256"`
	// CreatedBy names the program or process that made the file.
	CreatedBy   string     `json:"created_by,omitempty"`
	Description string     `json:"description,omitempty"`
	Properties  []Property `json:"properties,omitempty"`
}

// Kind returns [KindArtifact].
func (*Artifact) Kind() Kind { return KindArtifact }

func (a *Artifact) validate() error {
	return cmp.Or(require(KindArtifact, "content", !a.Content.IsZero()), require(KindArtifact, "media type", a.MediaType != ""))
}

// OriginalOf returns the file in which a body keeps its imported record byte for byte, or the zero CID.
func OriginalOf(body Body) CID {
	switch body := body.(type) {
	case *Source:
		return body.Original
	case *Concept:
		return body.Original
	case *Claim:
		return body.Original
	case *Formalization:
		return body.Original
	case *Evidence:
		if body.Report != nil {
			return body.Report.Original
		}
	}
	return CID{}
}
