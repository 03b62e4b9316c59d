package dev.tidemark.server.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.tidemark.testing.Processes;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The Chromium on the PATH, headless. Selenium is given both programs, so it never looks for any to download. */
final class Browser implements BeforeAllCallback, AfterAllCallback {
    private static final int WIDTH = 1200;
    private static final int PHONE = 390;
    private static final Path SCREENSHOTS = Path.of("target", "screenshots");

    private ChromeDriver driver;

    /** Skips the tests where there is no browser. */
    @Override
    public void beforeAll(ExtensionContext context) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(program("chromium", "chromium-browser"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=" + WIDTH + ",900");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium does not start as root without it
        }
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, Level.ALL.getName()));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program("chromedriver"))
                        .build(),
                options);
    }

    private static File program(String... names) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .flatMap(folder -> Stream.of(names).map(name -> new File(folder, name)))
                .filter(File::canExecute)
                .findFirst()
                .orElseGet(() -> {
                    String notice = "Skipping the browser tests: there is no " + names[0] + " on the PATH.";
                    System.err.println(notice);
                    return abort(notice);
                });
    }

    void open(String url) {
        driver.get(url);
    }

    String url() {
        return driver.getCurrentUrl();
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    String text(String selector) {
        return find(selector).getText();
    }

    List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    /** A table's rows, with a bar between cells. */
    List<String> rows(String id) {
        List<?> rows = (List<?>) driver.executeScript(
                "return [...document.querySelectorAll('#' + arguments[0] + ' tbody tr')]"
                        + ".map(row => [...row.cells].map(cell => cell.innerText.trim()).join('|'))",
                id);
        return rows.stream().map(String::valueOf).toList();
    }

    void follow(String linkText) {
        click(driver.findElement(By.linkText(linkText)));
    }

    void click(WebElement element) {
        leave(element::click);
    }

    /** Presses Tab until something with this text has the focus, and then Enter. */
    void followByKeyboard(String text) {
        for (int presses = 0; !driver.switchTo().activeElement().getText().equals(text); presses++) {
            assertThat(presses).as("presses of Tab to reach " + text).isLessThan(30);
            new Actions(driver).sendKeys(Keys.TAB).perform();
        }
        leave(() -> new Actions(driver).sendKeys(Keys.ENTER).perform());
    }

    private void leave(Runnable action) {
        String before = url();
        action.run();
        Processes.await(
                "the next page has loaded",
                () -> !url().equals(before) && "complete".equals(driver.executeScript("return document.readyState")));
    }

    /** What the console has said since it was last asked, such as a breach of the content security policy. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Saves the whole page in light, in dark and on a phone, and checks that the phone shows all of it. */
    void photograph(String name) {
        assertThat(photograph(name + "-dark", "dark", WIDTH)).isNotEqualTo(photograph(name + "-light", "light", WIDTH));
        photograph(name + "-phone", "light", PHONE);
        assertThat((List<?>) driver.executeScript("""
        return [...document.querySelectorAll('body *')]
            .filter(part => part.getBoundingClientRect().right > innerWidth + 1)
            .map(part => part.outerHTML.slice(0, 120))"""))
                .as("what lies off a phone's screen on the page " + name)
                .isEmpty();
        assertThat((List<?>) driver.executeScript("""
        return [...document.querySelectorAll('td, .chart text')]
            .filter(part => part.textContent.trim() && !part.closest('.wide') && part.getBoundingClientRect().height < 10)
            .map(part => part.outerHTML.slice(0, 120))"""))
                .as("what is hidden or tiny on a phone's page " + name)
                .isEmpty();
        driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }

    /** Gives the page's background colour. */
    private String photograph(String name, String scheme, int width) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
        resize(width, 900);
        resize(width, driver.executeScript("return document.documentElement.offsetHeight"));
        try {
            Files.write(
                    Files.createDirectories(SCREENSHOTS).resolve(name + ".png"),
                    driver.getScreenshotAs(OutputType.BYTES));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return find("body").getCssValue("background-color");
    }

    private void resize(int width, Object height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (driver != null) {
            driver.quit();
        }
    }
}
