package export

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

var byCaution = []object.TrainingStatus{
	object.TrainingPublic, object.TrainingHeldOut, object.TrainingPrivate, object.TrainingQuarantined, object.TrainingIneligible,
}

// MoreCautious returns the training status that allows less.
func MoreCautious(a, b object.TrainingStatus) object.TrainingStatus {
	return byCaution[max(slices.Index(byCaution, a), slices.Index(byCaution, b))]
}

// Terms returns a version's training status and licence. A mark can only
// narrow what the licence allows, so holding something out does not publish it.
func (r *Release) Terms(record object.Record) (object.TrainingStatus, string, error) {
	license, err := verify.License(r, record)
	unmarked := *record.Version
	unmarked.Training = ""
	byLicense, _ := verify.Training(object.Record{Version: &unmarked}, license)
	byMark, _ := verify.Training(record, license)
	return MoreCautious(byLicense, byMark), license, err
}

// Distinct sorts a list and drops its blanks and repeats. It never returns nil, which JSON would write as null.
func Distinct(list []string) []string {
	return slices.DeleteFunc(append([]string{}, slices.Compact(slices.Sorted(slices.Values(list)))...), func(s string) bool { return s == "" })
}

// AllOf returns the SPDX expression of a work whose parts have these licences.
func AllOf(licenses []string) string {
	licenses = Distinct(licenses)
	for i, license := range licenses {
		if len(licenses) > 1 && strings.Contains(license, " OR ") {
			licenses[i] = "(" + license + ")"
		}
	}
	return strings.Join(licenses, " AND ")
}
