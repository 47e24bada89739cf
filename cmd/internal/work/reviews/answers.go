package reviews

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// codeBadAnswer means that a line in a file of answers cannot be read.
const codeBadAnswer = "bad_answer"

// AnswersHeader opens a file of sheets, which its reviewer turns into a file of answers.
const AnswersHeader = `# Beneath each sheet, change skip to accept or reject. Any notes go at the end of that line.
# Then sign them all at once: mcl review --answers FILE --key KEY
`

// Seal stands for the words and the statement on a sheet, so that an answer holds for nothing else.
func (page *Sheet) Seal() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %s", page.Claim, page.ClaimBody, page.StatementHash))
	return fmt.Sprintf("%x", sum[:16])
}

// AnswerEntry sets a printed sheet as a comment, above the line for its answer.
func AnswerEntry(printed string, item Waiting, seal string) string {
	return fmt.Sprintf("\n# %s\nskip %s/%s\n", strings.ReplaceAll(strings.TrimRight(printed, "\n"), "\n", "\n# "), item.Formalization, seal)
}

// A Written is one answer in such a file.
type Written struct {
	Formalization, Seal string
	Accepts             bool
	Notes               string
}

var answerLine = regexp.MustCompile(`^(?i:(accept|a|reject|r|skip|s))\s+([0-9a-fA-F-]{36})/([0-9a-fA-F]{32})(?:\s+(.*))?$`)

// ParseAnswers returns the answers that are not skipped.
func ParseAnswers(file work.File) (answers []Written, err error) {
	answered := map[string]bool{}
	for i, line := range strings.Split(string(plaintext.Normalize(file.Data)), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parts := answerLine.FindStringSubmatch(line)
		refuse := func(why string) error {
			return object.Errorf(object.BadInput, codeBadAnswer, "%s:%d: %s, so nothing was signed", file.Name, i+1, why).
				WithRemedy("leave one line for each sheet: accept, reject or skip, then its code, then any notes")
		}
		if parts == nil {
			return nil, refuse("this is no answer and no comment")
		}
		verb, id := strings.ToLower(parts[1])[0], strings.ToLower(parts[2])
		if answered[id] {
			return nil, refuse("this sheet has an answer already")
		}
		if answered[id] = true; verb != 's' {
			answers = append(answers, Written{id, strings.ToLower(parts[3]), verb == 'a', parts[4]})
		}
	}
	return answers, nil
}

// Check refuses a sheet that is not the one which was answered.
func (w Written) Check(page Sheet) error {
	if page.Seal() != w.Seal {
		return changedSince(page.Name, "its sheet was written")
	}
	return nil
}
