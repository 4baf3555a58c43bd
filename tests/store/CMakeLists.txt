tenure_test(journal_test journal_test.cpp)
