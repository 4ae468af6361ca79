# The plain rule for `opa eval`, to compare with.
package rule

decision := "ABORT" if {
	input.iteration >= input.max_iterations
} else := "SHIP" if {
	input.score >= 80
	count(input.failed_criteria) == 0
	input.test_exit_code == 0
} else := "EVOLVE" if {
	some failure in input.failed_criteria
	failure in input.earlier
} else := "FIX"
