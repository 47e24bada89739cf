package arxiv

import (
	"cmp"
	"encoding/xml"
	"errors"
	"regexp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

const (
	atomSpace = "http://www.w3.org/2005/Atom"
	oaiSpace  = "http://www.openarchives.org/OAI/2.0/"
)

// A description is what one metadata record says of a paper.
type description struct {
	id, dialect string
	fields      []object.Property
}

func (d *description) add(name string, values ...string) {
	for _, value := range values {
		d.fields = append(d.fields, ingest.Properties(name, ingest.OneLine(value))...)
	}
}

var identifier = regexp.MustCompile(`(?:^|[:/])(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(v\d+)?$`)

func (d *description) identify(text string) error {
	m := identifier.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return errors.New("the record has no arXiv identifier")
	}
	d.id = m[1]
	d.add("version", m[2])
	return nil
}

type term struct {
	Term string `xml:"term,attr"`
}

type atomEntry struct {
	ID        string `xml:"http://www.w3.org/2005/Atom id"`
	Title     string `xml:"http://www.w3.org/2005/Atom title"`
	Summary   string `xml:"http://www.w3.org/2005/Atom summary"`
	Published string `xml:"http://www.w3.org/2005/Atom published"`
	Updated   string `xml:"http://www.w3.org/2005/Atom updated"`
	Authors   []struct {
		Name string `xml:"http://www.w3.org/2005/Atom name"`
	} `xml:"http://www.w3.org/2005/Atom author"`
	Categories []term `xml:"http://www.w3.org/2005/Atom category"`
	Primary    term   `xml:"http://arxiv.org/schemas/atom primary_category"`
	Comment    string `xml:"http://arxiv.org/schemas/atom comment"`
	Journal    string `xml:"http://arxiv.org/schemas/atom journal_ref"`
	DOI        string `xml:"http://arxiv.org/schemas/atom doi"`
}

func (e *atomEntry) describe() (*description, error) {
	d := &description{dialect: "atom"}
	d.add("title", e.Title)
	d.add("abstract", e.Summary)
	for _, author := range e.Authors {
		d.add("author", author.Name)
	}
	for _, category := range e.Categories {
		d.add("category", category.Term)
	}
	d.add("primary_category", e.Primary.Term)
	d.add("published", e.Published)
	d.add("updated", e.Updated)
	d.add("comment", e.Comment)
	d.add("journal", e.Journal)
	d.add("doi", e.DOI)
	return d, d.identify(e.ID)
}

type oaiRecord struct {
	Header struct {
		Identifier string `xml:"identifier"`
		Status     string `xml:"status,attr"`
	} `xml:"header"`
	Metadata struct {
		Paper oaiPaper `xml:",any"`
	} `xml:"metadata"`
}

// An oaiPaper has the elements of all three formats: arXiv, arXivRaw and oai_dc.
type oaiPaper struct {
	XMLName  xml.Name
	Title    string `xml:"title"`
	Abstract string `xml:"abstract"`
	Authors  struct {
		Text string `xml:",chardata"`
		List []struct {
			Key    string `xml:"keyname"`
			Fore   string `xml:"forenames"`
			Suffix string `xml:"suffix"`
		} `xml:"author"`
	} `xml:"authors"`
	Categories string `xml:"categories"`
	Comments   string `xml:"comments"`
	Journal    string `xml:"journal-ref"`
	DOI        string `xml:"doi"`
	MSC        string `xml:"msc-class"`
	License    string `xml:"license"`
	Versions   []struct {
		Name string `xml:"version,attr"`
		Date string `xml:"date"`
	} `xml:"version"`

	Creators     []string `xml:"creator"`
	Descriptions []string `xml:"description"`
	Dates        []string `xml:"date"`
	Subjects     []string `xml:"subject"`
	Rights       string   `xml:"rights"`
}

var (
	affiliation = regexp.MustCompile(`\([^()]*\)`)
	nextAuthor  = regexp.MustCompile(`,\s*and\s|,|\sand\s`)
)

func (r *oaiRecord) describe() (*description, error) {
	p := r.Metadata.Paper
	d := &description{dialect: p.XMLName.Local}
	d.add("title", p.Title)
	if len(p.Descriptions) > 0 {
		p.Abstract = p.Descriptions[0]
		d.add("comment", p.Descriptions[1:]...)
	}
	d.add("abstract", p.Abstract)
	for _, author := range p.Authors.List {
		d.add("author", author.Fore+" "+author.Key+" "+author.Suffix)
	}
	d.add("author", nextAuthor.Split(affiliation.ReplaceAllString(p.Authors.Text, ""), -1)...)
	for _, creator := range p.Creators {
		key, fore, _ := strings.Cut(creator, ",")
		d.add("author", fore+" "+key)
	}
	d.add("category", strings.Fields(p.Categories)...)
	d.add("subject", p.Subjects...)
	for _, version := range p.Versions {
		d.add("history", version.Name+" "+version.Date)
	}
	if len(p.Versions) > 0 {
		d.add("version", p.Versions[len(p.Versions)-1].Name)
		d.add("published", p.Versions[0].Date)
	} else if len(p.Dates) > 0 {
		d.add("published", p.Dates[0])
	}
	d.add("comment", p.Comments)
	d.add("journal", p.Journal)
	d.add("doi", p.DOI)
	d.add("msc", p.MSC)
	d.add("license", cmp.Or(p.License, p.Rights))
	return d, d.identify(r.Header.Identifier)
}
