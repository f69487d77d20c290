package main

func Example() {
	main()
	// Output:
	// attic: 29.0
	// cellar: 11.5
}
