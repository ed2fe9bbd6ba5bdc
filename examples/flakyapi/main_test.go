package main

func Example() {
	main()
	// Output:
	// The model is scripted: it looks up three orders, whatever it reads.
	//
	// Before: the tool hands over the body, since an error would end the run.
	//   order 1001, 22 bytes: upstream connect error
	//   order 1002, 52136 bytes: <!DOCTYPE html><html><head><style>.tile{margin:0;color:#333}.tile{margin:0;color…
	//   order 1003, 68 bytes: {"error":{"message":"Too many lookups for api_key=demo-0123456789"}}
	//
	// After: httpproblem.Check in the tool, and middleware.Tool around it.
	//   order 1001, 33 bytes: {"order":1001,"status":"shipped"}
	//   order 1002, 290 bytes: {"is_error":true,"type":"about:blank","title":"Service Unavailable","status":503,"detail":"Back soon\nThe order archive is down for maintenance.","hint":"Wait 120 seconds before calling again.","error_category":"unavailable","retryable":true,"retry_after":120,"owner_action_required":false}
	//   order 1003, 271 bytes: {"is_error":true,"type":"about:blank","title":"Too Many Requests","status":429,"detail":"Too many lookups for api_key=[redacted]","hint":"Wait 30 seconds before calling again.","error_category":"rate_limit","retryable":true,"retry_after":30,"owner_action_required":false}
}
