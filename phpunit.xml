<?xml version="1.0"?>
<phpunit bootstrap="tests/php/bootstrap.php" cacheResult="false" failOnRisky="true" failOnWarning="true">
	<testsuites>
		<testsuite name="extension">
			<directory>tests/php</directory>
		</testsuite>
	</testsuites>
</phpunit>
