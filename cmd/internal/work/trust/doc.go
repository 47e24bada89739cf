// Package trust changes a store's policy: whose keys count, and which axioms, kernels and environments.
package trust
